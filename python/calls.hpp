// What every call from Python needs: exceptions, the GIL, and a running Kokkos.
#pragma once

#include <pybind11/pybind11.h>

#include <optional>
#include <string>
#include <utility>

#include "runtime/lifecycle.hpp"

namespace kokkos_jit::python {

namespace py = pybind11;

// NumPy raises IndexError and pykokkos-base TypeError, so this is caught as either.
struct WrongIndexCount : std::logic_error {
  using std::logic_error::logic_error;
};

void define_errors(py::module_& module);
// Sets Python's error from the C++ exception in flight.
void set_error() noexcept;

// Takes over a new reference from Python's C API, or throws the error that it set.
inline py::object checked(PyObject* object) {
  if (object == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

// Labels, paths and compilers' output need not be UTF-8.
inline py::object lenient_text(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}

inline std::string type_name(py::handle object) { return Py_TYPE(object.ptr())->tp_name; }

// No exception may pass through Kokkos, so one from a tool's callback is kept for the call that
// caused it.
class CallbackErrors {
 public:
  CallbackErrors() : slot_(&innermost), outer_(std::exchange(*slot_, this)) {}
  CallbackErrors(const CallbackErrors&) = delete;
  CallbackErrors& operator=(const CallbackErrors&) = delete;
  ~CallbackErrors() { *slot_ = outer_; }

  // With no call to raise it from, the error is printed.
  static void report(py::error_already_set& error, py::handle callback);
  void rethrow() const {
    if (first_) throw py::error_already_set(*first_);
  }

 private:
  static inline thread_local CallbackErrors* innermost = nullptr;
  CallbackErrors** slot_;
  CallbackErrors* outer_;
  std::optional<py::error_already_set> first_;
};

template <class Body>
py::object with_callbacks(const Body& body) {
  const CallbackErrors errors;
  py::object result = body();
  errors.rethrow();
  return result;
}

// The whole of a function that CPython calls directly. The hot calls are such functions because
// pybind11's dispatch alone takes longer than they do.
template <class Body>
PyObject* entry(const Body& body) {
  try {
    return with_callbacks(body).release().ptr();
  } catch (const std::exception&) {
    set_error();
    return nullptr;
  }
}

// The same for a slot that returns 0 or -1.
template <class Body>
int status(const Body& body) {
  PyObject* result = entry([&] {
    body();
    return py::none();
  });
  Py_XDECREF(result);
  return result != nullptr ? 0 : -1;
}

// Lets other threads run. `finalize` and exit wait until no such scope is open.
class Unlocked {
 public:
  explicit Unlocked(bool worthwhile = true) {
    if (worthwhile) release();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    if (state_ != nullptr) acquire();
  }

 private:
  void release();
  void acquire();

  PyThreadState* state_ = nullptr;
};

// The interrupt of a wait without the GIL: throws on Ctrl-C, and when Kokkos is to end.
void check_interrupts();

bool interpreter_is_reachable();

// Runs `action` with the GIL from any thread, unless the interpreter is gone or going.
template <class Action>
void with_interpreter(const Action& action) {
  if (!interpreter_is_reachable()) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  action();
  PyGILState_Release(state);
}

void start_kokkos();
// First use initializes Kokkos. Throws after `finalize`.
inline void require_running() {
  if (!is_running()) start_kokkos();
}

void define_lifecycle(py::module_& module);

}  // namespace kokkos_jit::python
