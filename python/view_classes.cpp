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

PyTypeObject* define_class(const std::string& name, ViewType type) {
  // Without this, CPython would insert a slower deallocator of its own.
  PyType_Slot slots[] = {slot(Py_tp_dealloc, view_base->tp_dealloc), {}};
  PyTypeObject* made = define_type(home_module, name, 0, slots, view_base);
  // Before Python 3.12, a type made from a spec cannot be given a metaclass in any other way.
  Py_SET_TYPE(made, reinterpret_cast<PyTypeObject*>(Py_NewRef(view_metaclass())));
  view_types.emplace(made, type);
  return made;
}

}  // namespace

ViewClass& class_of(ViewType type) {
  if (type.dynamic) type.rank = 0;
  ViewClass*& known = classes[number_of(type)];
  if (known == nullptr) {
    require_available(type.space);
    known = new ViewClass{define_class(class_name(type), type), default_label(type)};
  }
  return *known;
}

PyTypeObject* python_class_of(const View& view) {
  ViewClass& kind = class_of(view.type);
  if (!view.read_only) return kind.type;
  if (kind.read_only_type == nullptr)
    kind.read_only_type =
        define_class(class_name(view.type) + "_readonly", view_types.at(kind.type));
  return kind.read_only_type;
}

ViewType view_type_of(PyTypeObject* type) {
  for (; type != nullptr; type = type->tp_base) {
    if (const auto found = view_types.find(type); found != view_types.end()) return found->second;
  }
  throw TypeMismatch("View is the base of all View classes; make one with kokkos.array");
}

py::object to_python(View view, PyTypeObject* subclass, bool with_shim) {
  ViewClass& kind = class_of(view.type);
  const bool is_users =
      subclass != nullptr && subclass != kind.type && subclass != kind.read_only_type;
  if (is_users && view.read_only) {
    throw std::invalid_argument(concat("a subclass such as ", subclass->tp_name,
                                       " cannot wrap a read-only array; kokkos.array can"));
  }
  PyTypeObject* type = is_users ? subclass : python_class_of(view);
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
