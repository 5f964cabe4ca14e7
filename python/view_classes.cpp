// The class of each View type.

#include <unordered_map>

#include "python/generic_casters.hpp"
#include "runtime/errors.hpp"
#include "runtime/shims.hpp"
#include "runtime/view_type.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

PyObject* home_module;
ViewClass* classes[view_type_count];
std::unordered_map<PyTypeObject*, ViewType> view_types;

py::object module_attribute(const std::string& name) {
  const py::dict built = py::handle(home_module).attr("_built_classes");
  if (built.contains(name)) return built[name.c_str()];
  if (name.starts_with("KokkosAtomicDataElement_")) {
    const std::string view_class = replace_all(name, "AtomicDataElement", "View");
    if (const auto type = parse_class_name(view_class); type && type->trait == Trait::atomic) {
      return py::module_::import("kokkos._atomic").attr("element_class")(view_class);
    }
  }
  const std::optional<ViewType> type = parse_class_name(name);
  if (!type || !is_available(type->space)) {
    throw py::attribute_error(concat("module 'kokkos' has no attribute '", name, "'"));
  }
  return py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(class_of(*type).type));
}

}  // namespace

ViewClass& class_of(ViewType type) {
  if (type.dynamic) type.rank = 0;
  ViewClass*& known = classes[number_of(type)];
  if (known == nullptr) {
    require_available(type.space);
    // Without this, CPython would insert a slower deallocator of its own.
    PyType_Slot slots[] = {slot(Py_tp_dealloc, view_base->tp_dealloc), {}};
    known = new ViewClass{define_type(home_module, class_name(type), 0, slots, view_base),
                          default_label(type)};
    // Before Python 3.12, a type made from a spec cannot be given a metaclass in any other way.
    Py_SET_TYPE(known->type, reinterpret_cast<PyTypeObject*>(Py_NewRef(view_metaclass())));
    view_types.emplace(known->type, type);
  }
  return *known;
}

ViewType view_type_of(PyTypeObject* type) {
  for (; type != nullptr; type = type->tp_base) {
    if (const auto found = view_types.find(type); found != view_types.end()) return found->second;
  }
  throw TypeMismatch("View is the base of all View classes; make one with kokkos.array");
}

py::object to_python(View view, PyTypeObject* subclass, bool with_shim) {
  ViewClass& kind = class_of(view.type);
  PyTypeObject* type = subclass != nullptr ? subclass : kind.type;
  if (with_shim && kokkos_is_usable()) request_shim(view.type);
  py::object self = checked(type->tp_alloc(type, 0));
  new (&view_object(self).view) View(std::move(view));
  enlist(view_object(self), kind);
  return self;
}

void define_view_classes(py::module_& module) {
  home_module = module.inc_ref().ptr();
  module.def("__getattr__", module_attribute);
}

}  // namespace kokkos_jit::python
