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
// Issues a kokkos.CompileWarning, which a filter may turn into an exception.
void warn_about_source(const std::string& message);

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

// An attribute of a module, for a static variable. Importing under the variable's guard could
// deadlock with the GIL.
class Imported {
 public:
  constexpr Imported(const char* module, const char* name) : module_(module), name_(name) {}

  py::handle operator()() {
    if (found_ == nullptr)
      found_ = py::object(py::module_::import(module_).attr(name_)).release().ptr();
    return found_;
  }

 private:
  const char* module_;
  const char* name_;
  PyObject* found_ = nullptr;
};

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

// Lets other threads run, if Kokkos can bear that. `finalize` and exit wait until no such scope is
// open.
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

// Python code that Kokkos calls may let go of the GIL too, so `finalize` and exit wait for it.
class InCallback {
 public:
  InCallback();
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback();

  // False once another thread is waiting to end Kokkos.
  bool may_run() const { return may_run_; }

 private:
  bool may_run_;
};

// The interrupt of a wait without the GIL: throws on Ctrl-C, and when Kokkos is to end.
void check_interrupts();

// The interrupt of a launch: throws on Ctrl-C alone. A handler of the program's own, which may save
// a checkpoint, is left until the arrays are whole again.
void check_keyboard();

bool interpreter_is_reachable();

// Runs `action` with the GIL from any thread, unless the interpreter is gone or going.
template <class Action>
void with_interpreter(const Action& action) {
  if (!interpreter_is_reachable()) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  {
    // A View may be freed while an exception is on its way up.
    const py::error_scope in_flight;
    action();
  }
  PyGILState_Release(state);
}

void start_kokkos();
// First use initializes Kokkos. Throws after `finalize`.
inline void require_running() {
  if (!is_running()) start_kokkos();
}

void define_lifecycle(py::module_& module);

}  // namespace kokkos_jit::python
