#include "python/array_interface.hpp"

#include "python/creation.hpp"
#include "python/enums.hpp"
#include "python/foreign.hpp"
#include "python/scalars.hpp"
#include "python/stream_order.hpp"
#include "runtime/device.hpp"
#include "runtime/errors.hpp"
#include "runtime/execution.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

// What the two interfaces say alike.
class Interface {
 public:
  Interface(py::handle object, const char* name) : items_(object.attr(name)) {
    if (!(*this)["mask"].is_none()) throw TypeMismatch("a View cannot wrap a masked array");
    shape_ = Integers::of(items_["shape"]);
    const py::object strides = (*this)["strides"];
    if (strides.is_none()) return;
    strides_ = Integers::of(strides);
    if (Extents(*strides_).size() != Extents(shape_).size())
      throw std::invalid_argument(concat(name, " has unequal numbers of extents and strides"));
  }

  // None if it is absent.
  py::object operator[](const char* key) const { return items_.attr("get")(key); }

  // It points into this object.
  Described described() const {
    const py::tuple data = items_["data"];
    return {reinterpret_cast<void*>(to_index(data[0])),
            to_enum<DType>(items_["typestr"]),
            Space::host,
            to_bool(data[1], false),
            shape_,
            strides_ ? Extents(*strides_).data() : nullptr,
            1};
  }

 private:
  py::dict items_;
  Integers shape_;
  std::optional<Integers> strides_;
};

}  // namespace

View import_host_interface(py::handle object, const std::string* label) {
  const Interface interface(object, "__array_interface__");
  // In place of an address there may be a buffer and an offset, which NumPy resolves.
  static Imported asarray("numpy", "asarray");
  if (!PyTuple_Check(interface["data"].ptr())) return as_view(asarray()(object), label);
  const Described array = interface.described();
  return adopt(array, holding(object), label);
}

View import_cuda_interface(py::handle object, const std::string* label) {
  require_available(Space::cuda);
  const Interface interface(object, "__cuda_array_interface__");
  Described array = interface.described();
  array.space = array.data != nullptr ? device::locate(array.data) : Space::cuda;

  // The stream is the producer's, the reverse of DLPack.
  if (const py::object stream = interface["stream"]; !stream.is_none()) {
    if (to_index(stream) <= 0)
      throw std::invalid_argument("__cuda_array_interface__ names a stream below 1");
    device::order(reinterpret_cast<device::Stream>(to_index(stream)), device::stream());
  }
  Owner owner = holding(object);
  owner.release = [](void* exporter) {
    settle_device();
    with_interpreter([&] { Py_DECREF(static_cast<PyObject*>(exporter)); });
  };
  return adopt(array, owner, label);
}

py::object export_cuda_interface(const View& view) {
  if (!row(view.residence).device_accessible || view.type.dtype == DType::bfloat16) {
    throw py::attribute_error(concat("a View of ", row(view.type.dtype).numpy, " in ",
                                     row(view.residence).name, " has no __cuda_array_interface__"));
  }
  if (kokkos_is_usable()) StreamOrder().add(view, /*is_fresh=*/false);
  memory::mark_exported(view.record);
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
