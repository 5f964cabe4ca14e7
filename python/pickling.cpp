#include "python/pickling.hpp"

#include "python/copying.hpp"
#include "python/creation.hpp"
#include "python/scalars.hpp"
#include "runtime/view_type.hpp"

namespace kokkos_jit::python {
namespace {

View over_bytes(ViewType type, Extents shape, void* bytes) {
  type.space = Space::host;
  View view(type);
  view.set_shape(shape);
  view.data = bytes;
  return view;
}

bool derives_from(py::handle subclass, ViewType type) {
  return PyType_Check(subclass.ptr()) &&
         PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(subclass.ptr()), class_of(type).type) !=
             0;
}

py::object recipe(py::handle self, const py::object& elements) {
  const View& view = view_of(self);
  static Imported load("kokkos.libpykokkos", "_unpickle");
  const py::tuple arguments =
      py::make_tuple(class_name(view.type), view.label(), self.attr("shape"), elements);
  if (!is_of_subclass(self)) return py::make_tuple(load(), arguments);
  // From Python 3.11 on, every object has this method.
  const py::object state = py::hasattr(self, "__getstate__")
                               ? self.attr("__getstate__")()
                               : py::getattr(self, "__dict__", py::none());
  return py::make_tuple(load(), arguments + py::make_tuple(py::type::handle_of(self)), state);
}

// Read-only, so that it is loaded as `bytes`.
View as_bytes(View view) {
  const int64_t count = view.bytes();
  view.type = {DType::uint8, Space::host, Layout::right, Trait::managed, 1, false};
  view.set_shape({&count, 1});
  view.read_only = true;
  return view;
}

}  // namespace

py::object reduce_for_pickle(py::handle self, Call /*call*/) {
  require_running();
  const View& view = view_of(self);
  const py::object bytes = checked(PyBytes_FromStringAndSize(nullptr, view.bytes()));
  copy_views(over_bytes(view.type, view.shape(), PyBytes_AS_STRING(bytes.ptr())), view);
  return recipe(self, bytes);
}

// From protocol 5 on, pickle can read the elements where they are.
py::object reduce_for_protocol(py::handle self, Call call) {
  static const Parameters parameters("__reduce_ex__", 1, "protocol");
  const View& view = view_of(self);
  if (to_index(parameters(call)[0]) < 5 || is_of_subclass(self) || view.residence != Space::host ||
      view.type.layout == Layout::stride) {
    return self.attr("__reduce__")();
  }
  const py::object bytes = to_python(as_bytes(view), nullptr, /*with_shim=*/false);
  return recipe(self, checked(PyPickleBuffer_FromObject(bytes.ptr())));
}

py::object unpickle(py::handle /*module*/, Call call) {
  static const Parameters parameters("_unpickle", 4, "name", "label", "shape", "elements",
                                     "subclass");
  const auto [name, label, shape, elements, subclass] = parameters(call);
  const std::optional<ViewType> type = parse_class_name(std::string(py::str(name)));
  if (!type || (subclass && !derives_from(subclass, *type)))
    throw std::invalid_argument("this is not a pickled View");
  // A buffer that travelled out of band may lie at any address.
  const py::bytes bytes = checked(PyBytes_FromObject(elements.ptr()));
  const View stored = over_bytes(*type, Integers::of(shape), PyBytes_AS_STRING(bytes.ptr()));
  if (stored.bytes() != PyBytes_GET_SIZE(bytes.ptr()) ||
      (!type->dynamic && stored.rank() != type->rank)) {
    throw std::invalid_argument("the pickled View's shape does not match its contents");
  }
  return to_python(copy_as(stored, *type, py::str(label)),
                   reinterpret_cast<PyTypeObject*>(subclass.ptr()));
}

}  // namespace kokkos_jit::python
