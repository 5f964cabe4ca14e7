// A View as a Python object. Every View type has a class of its own, made at first use without a
// compiler; all of them take their behaviour from the one base class.
#pragma once

#include "kokkos_jit/interop/abi.hpp"
#include "python/native.hpp"
#include "runtime/view.hpp"

namespace kokkos_jit::python {

struct ViewObject;

struct ViewClass {
  PyTypeObject* type;
  std::string label;  // of a View that was given none
  // Set once a module with generic casters needs the exact C++ type.
  const abi::Typed* typed = nullptr;
  ViewObject* first = nullptr;  // of its living objects
  // pybind11 hands C++ any instance of `type` to write to, so read-only Views have another class.
  PyTypeObject* read_only_type = nullptr;
};

struct ViewObject {
  PyObject base;
  abi::Pybind11Instance pybind11;
  View view;
  ViewClass* kind;
  ViewObject* next;
  ViewObject** link;  // what points to this one
  // pykokkos disguises device pointers as NumPy arrays, wraps them, and expects them back.
  bool came_from_buffer;
  int shares;  // that collection.hpp has counted for it; 0 if it wraps no object
  // Buffers that were asked for as bytes in any order. mpi4py's requests hold such; NumPy does not.
  int raw_exports;
};

inline PyTypeObject* view_base = nullptr;

inline bool is_view(py::handle object) {
  return Py_TYPE(object.ptr())->tp_base == view_base ||
         PyObject_TypeCheck(object.ptr(), view_base) != 0;
}
inline ViewObject& view_object(py::handle self) {
  return *reinterpret_cast<ViewObject*>(self.ptr());
}

inline bool is_of_subclass(py::handle self) {
  const ViewClass& kind = *view_object(self).kind;
  return Py_TYPE(self.ptr()) != kind.type && Py_TYPE(self.ptr()) != kind.read_only_type;
}

// C++ may have resized the exact View that this object carries.
void refresh(ViewObject& self);

inline View& view_of(py::handle self) {
  ViewObject& object = view_object(self);
  if (object.pybind11.value != nullptr) refresh(object);
  return object.view;
}

ViewClass& class_of(ViewType type);
PyTypeObject* python_class_of(const View& view);
// What `type` or one of its bases is the class of. The rank of a DynRankView's is 0.
ViewType view_type_of(PyTypeObject* type);

// Also queues the shim of its type. `subclass` may derive from that type's class.
py::object to_python(View view, PyTypeObject* subclass = nullptr, bool with_shim = true);

// Whether an operation on it takes long enough to let other threads run.
inline bool is_slow(const View& view) {
  return row(view.residence).device_accessible || view.bytes() >= (1 << 15);
}

void define_view_base(py::module_& module);
void define_view_classes(py::module_& module);

}  // namespace kokkos_jit::python
