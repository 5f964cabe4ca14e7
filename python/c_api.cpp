#include "python/c_api.hpp"

#include "jit/loader.hpp"
#include "kokkos_jit/interop/abi.hpp"
#include "python/foreign.hpp"
#include "python/generic_casters.hpp"
#include "python/stream_order.hpp"
#include "runtime/execution.hpp"

namespace kokkos_jit::python {
namespace {

// Nothing tells when the function has returned, but its caster then gives up its share. With a
// share of its own making, that waits for whatever the function has left running.
void* settling_share(const View& view) {
  const auto release = [](void* held) {
    settle_device();
    delete static_cast<View*>(held);
  };
  return memory::borrow({release, new View(view)}, view.label());
}

bool lend(const View& view, bool is_fresh, const abi::Wanted& wanted, abi::View& out) {
  if (!is_running() || !accepts(wanted, view) || has_negative_stride(view)) return false;
  StreamOrder order;
  order.add(view, is_fresh);
  if (row(view.residence).device_accessible) {
    if (wanted.type.space == Space::host) device::fence();
    // The function may return a value, and may leave work running.
    note_launch(gather_streams());
  }
  out = view;
  if (!is_fresh && order.needs_finishing()) {
    out.record = settling_share(view);
  } else if (view.record != nullptr) {
    memory::retain(view.record);
  }
  return true;
}

// Another overload may suit, so every failure is a plain "no".
bool view_from_python(void* object, const abi::Wanted* wanted, bool convert, abi::View* out) {
  const py::handle source = static_cast<PyObject*>(object);
  try {
    if (is_view(source)) return lend(view_of(source), /*is_fresh=*/false, *wanted, *out);
    if (!convert && !is_numpy_array(source)) return false;
    if (!is_array(source) || PyCapsule_CheckExact(source.ptr())) return false;
    require_running();
    return lend(as_view(source), /*is_fresh=*/true, *wanted, *out);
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
