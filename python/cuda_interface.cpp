#include "python/cuda_interface.hpp"

#include "python/creation.hpp"
#include "python/enums.hpp"
#include "python/foreign.hpp"
#include "python/scalars.hpp"
#include "runtime/device.hpp"
#include "runtime/errors.hpp"
#include "runtime/execution.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {

View import_cuda_interface(py::handle object, const std::string* label) {
  require_available(Space::cuda);
  const py::dict interface = object.attr("__cuda_array_interface__");
  const py::object get = interface.attr("get");
  if (!get("mask").is_none()) throw TypeMismatch("a View cannot wrap a masked array");
  const py::object steps = get("strides");
  const Integers shape = Integers::of(interface["shape"]);
  const Integers strides = steps.is_none() ? shape : Integers::of(steps);
  if (Extents(strides).size() != Extents(shape).size()) {
    throw std::invalid_argument(
        "__cuda_array_interface__ has unequal numbers of extents and strides");
  }
  const py::tuple data = interface["data"];
  void* pointer = reinterpret_cast<void*>(to_index(data[0]));
  const Described array = {pointer,
                           to_enum<DType>(interface["typestr"]),
                           pointer != nullptr ? device::locate(pointer) : Space::cuda,
                           to_bool(data[1], false),
                           shape,
                           steps.is_none() ? nullptr : Extents(strides).data(),
                           1};

  // The stream is the producer's, the reverse of DLPack.
  if (const py::object stream = get("stream"); !stream.is_none()) {
    if (to_index(stream) <= 0)
      throw std::invalid_argument("__cuda_array_interface__ names a stream below 1");
    device::order(reinterpret_cast<device::Stream>(to_index(stream)), device::stream());
  }
  const auto release = [](void* exporter) {
    settle_device();
    with_interpreter([&] { Py_DECREF(static_cast<PyObject*>(exporter)); });
  };
  return adopt(array, {release, object.inc_ref().ptr()}, label);
}

py::object export_cuda_interface(const View& view) {
  if (!row(view.residence).device_accessible || view.type.dtype == DType::bfloat16) {
    throw py::attribute_error(concat("a View of ", row(view.type.dtype).numpy, " in ",
                                     row(view.residence).name, " has no __cuda_array_interface__"));
  }
  py::tuple shape(view.rank());
  py::tuple strides(view.rank());
  for (int k = 0; k < view.rank(); ++k) {
    shape[k] = view.extents[k];
    strides[k] = view.strides[k] * view.element_size();
  }
  using namespace py::literals;
  const auto address = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  return py::dict(
      "version"_a = 3, "shape"_a = shape,
      "typestr"_a = concat(view.element_size() == 1 ? '|' : '<', row(view.type.dtype).kind,
                           view.element_size()),
      "data"_a = py::make_tuple(view.size() != 0 ? address(view.data) : 0, view.read_only),
      "strides"_a = view.fits(Layout::right) ? py::none() : py::object(strides),
      "stream"_a = kokkos_is_usable() ? py::int_(std::max<uintptr_t>(address(gather_streams()), 1))
                                      : py::object(py::none()));
}

}  // namespace kokkos_jit::python
