#include "python/c_api.hpp"

#include "jit/loader.hpp"
#include "kokkos_jit/interop/abi.hpp"
#include "python/foreign.hpp"
#include "python/generic_casters.hpp"
#include "runtime/execution.hpp"

namespace kokkos_jit::python {
namespace {

bool lend(const View& view, const abi::Wanted& wanted, abi::View& out) {
  if (!is_running() || !accepts(wanted, view) || has_negative_stride(view)) return false;
  if (row(view.residence).device_accessible) {
    if (wanted.type.space == Space::host) device::fence();
    // The function may leave work running.
    note_launch(device::stream());
  }
  out = view;
  if (view.record != nullptr) memory::retain(view.record);
  return true;
}

// Another overload may suit, so every failure is a plain "no".
bool view_from_python(void* object, const abi::Wanted* wanted, bool convert, abi::View* out) {
  const py::handle source = static_cast<PyObject*>(object);
  try {
    if (is_view(source)) return lend(view_of(source), *wanted, *out);
    if (!convert && !is_numpy_array(source)) return false;
    if (!is_array(source) || PyCapsule_CheckExact(source.ptr())) return false;
    require_running();
    return lend(as_view(source), *wanted, *out);
  } catch (const std::exception&) {
    return false;
  }
}

void* view_to_python(const abi::View* described, void* owner) {
  return entry([&] {
    require_running();
    View view = View::adopt(*described);
    if (owner != nullptr)
      view.record =
          memory::borrow(holding(static_cast<PyObject*>(owner)), class_of(view.type).label);
    return to_python(std::move(view));
  });
}

void update_view(void* object, const abi::View* now) {
  const py::handle self = static_cast<PyObject*>(object);
  // The caller is a destructor, and may be unwinding.
  const py::error_scope in_flight;
  if (is_view(self) && status([&] { replace_view(self, *now); }) != 0)
    PyErr_WriteUnraisable(self.ptr());
}

}  // namespace

void define_c_api(py::module_& module) {
  static const std::string configuration = kokkos_configuration();
  static const abi::PythonApi api = {abi::version,
                                     kokkos_identity(),
                                     configuration.c_str(),
                                     [] { return status(require_running) == 0; },
                                     view_from_python,
                                     view_to_python,
                                     update_view};
  module.attr("_C_API") = py::capsule(&api, abi::PythonApi::capsule);
}

}  // namespace kokkos_jit::python
