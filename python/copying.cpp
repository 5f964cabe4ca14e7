#include "python/copying.hpp"

#include "python/creation.hpp"
#include "python/enums.hpp"
#include "python/foreign.hpp"
#include "python/scalars.hpp"
#include "runtime/errors.hpp"
#include "runtime/subview.hpp"
#include "runtime/view_type.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

void copy_views(const View& dst, const View& src) {
  if (!is_slow(dst) && !row(src.residence).device_accessible) return deep_copy(dst, src);
  // Another thread could otherwise change either descriptor meanwhile.
  const std::pair<View, View> held = {dst, src};
  const Unlocked unlocked;
  deep_copy(held.first, held.second);
}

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

View copy_as(const View& view, ViewType type, const std::string& label) {
  require_running();
  const Unlocked unlocked(is_slow(view) || type.dtype != view.type.dtype);
  return copied(view, type, label, check_interrupts);
}

View converted(const View& view, DType dtype) {
  ViewType type = view.type;
  type.dtype = dtype;
  return copy_as(view, type, view.label());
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

// The elements of a pickle, in the order of its layout.
View over_bytes(ViewType type, Extents shape, char* bytes) {
  type.space = Space::host;
  View view(type);
  view.set_shape(shape);
  view.data = bytes;
  return view;
}

}  // namespace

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
  if (!is_array(value) && (PySequence_Check(value.ptr()) == 0 || PyUnicode_Check(value.ptr()))) {
    throw TypeMismatch(concat("cannot assign a ", type_name(value), " to a View"));
  }
  auto source = py::reinterpret_borrow<py::object>(value);
  // NumPy converts what is its own, or plain Python's, without a compiler.
  if (is_numpy_array(value) || !is_array(value)) {
    const DType dtype = dst.type.dtype == DType::bfloat16 ? DType::float64 : dst.type.dtype;
    source = py::module_::import("numpy").attr("asarray")(value, numpy_dtype(dtype));
  }
  View src = as_view(source);
  if (src.type.dtype != dst.type.dtype) src = converted(src, dst.type.dtype);
  // What is repeated crosses the bus only once.
  if (row(dst.residence).runs_on_device && !row(src.residence).runs_on_device &&
      src.size() < dst.size()) {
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

py::object reduce_for_pickle(py::handle self, Call /*call*/) {
  require_running();
  const View& view = view_of(self);
  const py::object bytes = checked(PyBytes_FromStringAndSize(nullptr, view.bytes()));
  copy_views(over_bytes(view.type, view.shape(), PyBytes_AS_STRING(bytes.ptr())), view);
  return py::make_tuple(
      py::module_::import("kokkos.libpykokkos").attr("_unpickle"),
      py::make_tuple(class_name(view.type), view.label(), self.attr("shape"), bytes));
}

py::object unpickle(py::handle /*module*/, Call call) {
  static const Parameters parameters("_unpickle", 4, "name", "label", "shape", "bytes");
  const auto [name, label, shape, bytes] = parameters(call);
  const std::optional<ViewType> type = parse_class_name(std::string(py::str(name)));
  if (!type || !PyBytes_Check(bytes.ptr()))
    throw std::invalid_argument("this is not a pickled View");
  const View stored = over_bytes(*type, Integers::of(shape), PyBytes_AS_STRING(bytes.ptr()));
  if (stored.bytes() != PyBytes_GET_SIZE(bytes.ptr()) ||
      (!type->dynamic && stored.rank() != type->rank)) {
    throw std::invalid_argument("the pickled View's shape does not match its contents");
  }
  return to_python(copy_as(stored, *type, py::str(label)));
}

}  // namespace kokkos_jit::python
