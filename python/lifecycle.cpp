// initialize, finalize and exit, among Python's threads.

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "python/calls.hpp"
#include "python/generic_casters.hpp"
#include "python/tools.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

// The GIL guards these two.
int unlocked_calls = 0;
bool ending = false;
thread_local int unlocked_here = 0;
thread_local bool ending_here = false;
std::atomic<bool> exiting = false;

std::vector<std::string> command_line() {
  std::vector<std::string> words;
  const py::handle argv = PySys_GetObject("argv");
  for (const py::handle word : argv ? argv : py::tuple()) {
    words.push_back(py::bytes(checked(PyUnicode_EncodeFSDefault(py::str(word).ptr()))));
    if (words.back() == "--") break;
  }
  return words;
}

bool initialize_with(const py::object& num_threads, const py::object& device_id) {
  std::vector<std::string> words = command_line();
  const auto add = [&](const char* flag, const py::object& value) {
    if (!value.is_none())
      words.push_back(flag + std::string(py::str(checked(PyNumber_Index(value.ptr())))));
  };
  add("--kokkos-num-threads=", num_threads);
  add("--kokkos-device-id=", device_id);
  const bool started = initialize(words);
  const bool other_threads = !num_threads.is_none() && !num_threads.equal(py::int_(host_threads()));
  if (!started && other_threads &&
      PyErr_WarnEx(PyExc_RuntimeWarning,
                   concat("Kokkos is already running, with ", host_threads(), " threads").c_str(),
                   1) != 0) {
    throw py::error_already_set();
  }
  if (PyDict_GetItemString(PyImport_GetModuleDict(), "pykokkos") != nullptr) {
    py::module_::import("kokkos._interop").attr("guide_pykokkos")();
  }
  register_clients_types();
  return started;
}

// Calls that have let go of the GIL are still using Kokkos. New ones keep it, so this ends.
void wait_for_other_threads() {
  if (unlocked_here != 0)
    throw std::runtime_error("finalize cannot be called from within a Kokkos call");
  ending = ending_here = true;
  while (unlocked_calls != 0) {
    const py::gil_scoped_release release;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool finalize_now() {
  if (!is_running() || !owns_kokkos()) return false;
  wait_for_other_threads();
  const bool finalized = finalize();
  ending = ending_here = exiting;
  clear_callbacks();
  return finalized;
}

void at_exit() {
  exiting = true;
  wait_for_other_threads();
  finalize_now();
  clear_callbacks();
}

}  // namespace

void Unlocked::release() {
  if (ending || !allows_threads()) return;
  ++unlocked_calls;
  ++unlocked_here;
  state_ = PyEval_SaveThread();
}

void Unlocked::acquire() {
  PyEval_RestoreThread(state_);
  --unlocked_here;
  --unlocked_calls;
}

InCallback::InCallback() : may_run_(!ending || ending_here || unlocked_here != 0) {
  ++unlocked_calls;
  ++unlocked_here;
}

InCallback::~InCallback() {
  --unlocked_here;
  --unlocked_calls;
}

void check_interrupts() {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  if (ending) throw std::runtime_error("Kokkos is being finalized");
}

void check_keyboard() {
  const py::gil_scoped_acquire gil;
  // This module is built in, so no Python code runs, and with it no handler.
  const auto signals =
      py::reinterpret_borrow<py::object>(PyDict_GetItemString(PyImport_GetModuleDict(), "_signal"));
  if (!signals || !signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler")) ||
      PyOS_InterruptOccurred() == 0)
    return;
  PyErr_SetNone(PyExc_KeyboardInterrupt);
  throw py::error_already_set();
}

bool interpreter_is_reachable() {
  return Py_IsInitialized() != 0 && (!exiting || unlocked_here != 0 || PyGILState_Check() != 0);
}

void start_kokkos() { initialize(command_line()); }

void define_lifecycle(py::module_& module) {
  module.def(
      "initialize",
      [](const py::object& num_threads, const py::object& device_id) {
        return with_callbacks([&] { return py::bool_(initialize_with(num_threads, device_id)); });
      },
      py::kw_only(), py::arg("num_threads") = py::none(), py::arg("device_id") = py::none(),
      "Start Kokkos, with its flags from sys.argv. False if it is running already.");
  module.def(
      "finalize",
      [] {
        return with_callbacks([] {
          // Garbage that still holds Views frees them while Kokkos can report it.
          if (is_running() && owns_kokkos()) PyGC_Collect();
          return py::bool_(finalize_now());
        });
      },
      "End Kokkos. False if it is not running, or is another owner's.");
  module.def("_host_threads", host_threads);
  module.def("is_initialized", is_initialized, "Whether Kokkos is running.");
  module.def("is_finalized", is_finalized, "Whether Kokkos has ended.");
  py::module_::import("atexit").attr("register")(py::cpp_function(at_exit));
  pthread_atfork(nullptr, nullptr, [] { unlocked_calls = unlocked_here; });
}

}  // namespace kokkos_jit::python
