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

namespace {

DType dtype_of_typestr(const py::object& typestr) {
  // Asking NumPy takes longer than a launch, so it gets only the unusual ones.
  const auto text = typestr.cast<std::string_view>();
  const std::optional<DType> usual =
      text.size() > 2 && text[0] != '>' && text[1] != 'V'
          ? find_dtype(text[1], parse_number<int64_t>(text.substr(2)).value_or(0))
          : std::nullopt;
  return usual ? *usual : to_enum<DType>(typestr);
}

py::handle optional_item(const py::dict& interface, const char* key) {
  PyObject* const value = PyDict_GetItemString(interface.ptr(), key);
  return value != nullptr ? value : Py_None;
}

}  // namespace

CudaInterface::CudaInterface(const py::dict& interface)
    : shape_(Integers::of(interface["shape"])),
      strides_(optional_item(interface, "strides").is_none() ? shape_
                                                             : Integers::of(interface["strides"])) {
  require_available(Space::cuda);
  if (!optional_item(interface, "mask").is_none())
    throw TypeMismatch("a View cannot wrap a masked array");
  if (Extents(strides_).size() != Extents(shape_).size()) {
    throw std::invalid_argument(
        "__cuda_array_interface__ has unequal numbers of extents and strides");
  }
  const py::tuple data = interface["data"];
  void* pointer = reinterpret_cast<void*>(to_index(data[0]));
  array = {pointer,
           dtype_of_typestr(interface["typestr"]),
           pointer != nullptr ? device::locate(pointer) : Space::cuda,
           to_bool(data[1], false),
           shape_,
           optional_item(interface, "strides").is_none() ? nullptr : Extents(strides_).data(),
           1};

  // The stream is the producer's, the reverse of DLPack.
  const py::handle number = optional_item(interface, "stream");
  if (number.is_none()) return;
  if (to_index(number) <= 0)
    throw std::invalid_argument("__cuda_array_interface__ names a stream below 1");
  stream = reinterpret_cast<device::Stream>(to_index(number));
}

View import_cuda_interface(py::handle object, const std::string* label) {
  const CudaInterface interface(object.attr("__cuda_array_interface__"));
  if (interface.stream) device::order(*interface.stream, device::stream());
  const auto release = [](void* exporter) {
    settle_device();
    with_interpreter([&] { Py_DECREF(static_cast<PyObject*>(exporter)); });
  };
  return adopt(interface.array, {release, object.inc_ref().ptr()}, label);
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
