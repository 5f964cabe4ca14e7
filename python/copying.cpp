#include "python/copying.hpp"

#include "python/creation.hpp"
#include "python/enums.hpp"
#include "python/foreign.hpp"
#include "python/scalars.hpp"
#include "runtime/errors.hpp"
#include "runtime/shims.hpp"
#include "runtime/subview.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

void copy_from(const View& dst, py::handle source) {
  if (is_view(source)) return copy_views(dst, view_of(source));
  if (!is_scalar(source)) return copy_views(dst, as_view(source));
  const Scalar value = to_scalar(dst.type.dtype, source);
  const Unlocked unlocked(is_slow(dst));
  deep_copy(dst, value);
}

py::object copy_between(py::handle dst, py::handle src) {
  require_running();
  if (is_view(dst)) {
    copy_from(view_of(dst), src);
  } else {
    copy_from(as_view(dst), src);
  }
  return py::none();
}

bool is_quick_to_convert(const View& view, DType dtype) {
  return !is_slow(view) &&
         (dtype == view.type.dtype || has_converter(dtype, view.type.dtype, false));
}

View converted(const View& view, DType dtype) {
  ViewType type = view.type;
  type.dtype = dtype;
  return copy_as(view, type, view.label());
}

void convert_views(View dst, const View& src) {
  const Unlocked unlocked(is_slow(dst) || !is_quick_to_convert(src, dst.type.dtype));
  convert(dst, src, check_interrupts);
}

py::object to_numpy(py::handle source, DType dtype) {
  static Imported asarray("numpy", "asarray");
  return asarray()(source, numpy_dtype(dtype));
}

// That spares a large temporary. Text or objects could fail halfway, so it takes only numbers.
bool suits_numpy_in_place(const View& dst, py::handle source) {
  return is_slow(dst) && dst.type.space == Space::host && dst.residence == Space::host &&
         is_numpy_array(source) && numpy_elements(source) &&
         std::ranges::equal(Extents(Integers::of(source.attr("shape"))), dst.shape());
}

py::object mirror(const View& view, py::handle copy) {
  const std::string label = view.label() + "_mirror";
  if (to_bool(copy, true)) return to_python(copy_as(view, mirror_type(view), label));
  require_running();
  View blank = [&] {
    const Unlocked unlocked(is_slow(view));
    return zeros(mirror_type(view), view.shape(), label);
  }();
  return to_python(std::move(blank));
}

}  // namespace

void copy_views(const View& dst, const View& src) {
  if (!is_slow(dst) && !row(src.residence).device_accessible) return deep_copy(dst, src);
  // Another thread could otherwise change either descriptor meanwhile.
  const std::pair<View, View> held = {dst, src};
  const Unlocked unlocked;
  deep_copy(held.first, held.second);
}

View copy_as(const View& view, ViewType type, const std::string& label) {
  require_running();
  const Unlocked unlocked(!is_quick_to_convert(view, type.dtype));
  return copied(view, type, label, check_interrupts);
}

py::object deep_copy_function(py::handle /*module*/, Call call) {
  if (call.positional == 2 && call.keywords == nullptr)
    return copy_between(call.values[0], call.values[1]);
  static const Parameters parameters("deep_copy", 2, "dst", "src");
  const auto [dst, src] = parameters(call);
  return copy_between(dst, src);
}

py::object deep_copy_method(py::handle self, Call call) {
  static const Parameters parameters("deep_copy", 1, "src");
  return copy_between(self, parameters(call)[0]);
}

void assign(const View& dst, py::handle value) {
  require_running();
  if (is_scalar(value)) return copy_from(dst, value);
  refuse_masked(value);
  const bool is_plain = !is_array(value);
  if (is_plain && (PySequence_Check(value.ptr()) == 0 || PyUnicode_Check(value.ptr()))) {
    throw TypeMismatch(concat("cannot assign a ", type_name(value), " to a View"));
  }
  auto source = py::reinterpret_borrow<py::object>(value);
  // NumPy converts what is its own, or plain Python's, without a compiler.
  if (is_plain || (is_numpy_array(value) && numpy_elements(value) != dst.type.dtype)) {
    const DType dtype = dst.type.dtype == DType::bfloat16 ? DType::float64 : dst.type.dtype;
    if (dtype == dst.type.dtype && suits_numpy_in_place(dst, value)) {
      to_numpy(to_python(dst, nullptr, /*with_shim=*/false), dtype)[py::ellipsis()] = value;
      return;
    }
    source = to_numpy(value, dtype);
  }
  View src = as_view(source);
  const bool same_side = row(dst.residence).runs_on_device == row(src.residence).runs_on_device;
  if (src.type.dtype != dst.type.dtype) {
    if (same_side && src.size() == dst.size())
      return convert_views(dst, broadcast(src, dst.shape()));
    src = converted(src, dst.type.dtype);
  }
  // What is repeated crosses the bus only once.
  if (!same_side && row(dst.residence).runs_on_device && src.size() < dst.size()) {
    ViewType near = src.type;
    near.space = dst.residence;
    src = copy_as(src, near, src.label());
  }
  copy_views(dst, broadcast(src, dst.shape()));
}

py::object create_mirror(py::handle self, Call call) {
  static const Parameters parameters("create_mirror", 0, "copy");
  return mirror(view_of(self), parameters(call)[0]);
}

py::object create_mirror_view(py::handle self, Call call) {
  static const Parameters parameters("create_mirror_view", 0, "copy");
  const auto [copy] = parameters(call);
  View view = view_of(self);
  if (!row(view.type.space).host_accessible) return mirror(view, copy);
  view.type = mirror_type(view);
  return to_python(std::move(view));
}

py::object astype(py::handle self, Call call) {
  static const Parameters parameters("astype", 1, "dtype", "copy");
  const auto [wanted, copy] = parameters(call);
  const auto dtype = to_enum<DType>(wanted);
  if (dtype == view_of(self).type.dtype && !to_bool(copy, true))
    return py::reinterpret_borrow<py::object>(self);
  return to_python(converted(view_of(self), dtype));
}

}  // namespace kokkos_jit::python
