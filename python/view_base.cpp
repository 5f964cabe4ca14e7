// The class View: its attributes, and the table of all its slots and methods.

#include <Python.h>
#include <structmember.h>

#include "python/array_interface.hpp"
#include "python/buffer.hpp"
#include "python/collection.hpp"
#include "python/copying.hpp"
#include "python/creation.hpp"
#include "python/dlpack.hpp"
#include "python/enums.hpp"
#include "python/generic_casters.hpp"
#include "python/indexing.hpp"
#include "python/pickling.hpp"
#include "python/view_object.hpp"
#include "runtime/view_type.hpp"

namespace kokkos_jit::python {
namespace {

void deallocate(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  if (view_object(self).pybind11.weak_references != nullptr) PyObject_ClearWeakRefs(self);
  delist(view_object(self));
  view_object(self).view.~View();
  type->tp_free(self);
  Py_DECREF(type);
}

template <class Get>
PyGetSetDef attribute(const char* name, const char* doc, Get /*get*/) {
  const getter get = [](PyObject* self, void*) {
    return entry([&]() -> py::object {
      auto value = Get()(view_of(self));
      if constexpr (std::is_enum_v<decltype(value)>) {
        return from_enum(value);
      } else if constexpr (std::is_base_of_v<py::object, decltype(value)>) {
        return value;
      } else {
        return py::cast(value);
      }
    });
  };
  return {name, get, nullptr, doc, nullptr};
}

template <class Sequence>
Sequence scaled(const View& view, const int64_t* values, int64_t scale) {
  Sequence sequence(view.rank());
  for (int k = 0; k < view.rank(); ++k) sequence[k] = py::int_(values[k] * scale);
  return sequence;
}

PyGetSetDef attributes[] = {
    attribute("shape", "The extents, as a list.",
              [](const View& v) { return scaled<py::list>(v, v.extents, 1); }),
    attribute("strides", "The steps between elements, in bytes.",
              [](const View& v) { return scaled<py::tuple>(v, v.strides, v.element_size()); }),
    attribute("ndim", "The rank.", [](const View& v) { return v.rank(); }),
    attribute("size", "The number of elements.", [](const View& v) { return v.size(); }),
    attribute("itemsize", "The bytes of one element.",
              [](const View& v) { return v.element_size(); }),
    attribute("nbytes", "The bytes of all elements.", [](const View& v) { return v.bytes(); }),
    attribute("dtype", "NumPy's dtype of the elements, or kokkos.bfloat16.",
              [](const View& v) { return numpy_dtype(v.type.dtype); }),
    attribute("label", "The name under which tools see the memory.",
              [](const View& v) { return v.label(); }),
    attribute("space", "The memory space.", [](const View& v) { return v.type.space; }),
    attribute("memory_space", "The memory space.", [](const View& v) { return v.type.space; }),
    attribute("memory_kind", "MPI's name for the kind of memory.",
              [](const View& v) { return row(v.residence).memory_kind; }),
    attribute("layout", "The layout.", [](const View& v) { return v.type.layout; }),
    attribute("trait", "The memory trait.", [](const View& v) { return v.type.trait; }),
    attribute("memory_trait", "The memory trait.", [](const View& v) { return v.type.trait; }),
    attribute("dynamic", "Whether it is a DynRankView.",
              [](const View& v) { return v.type.dynamic; }),
    attribute("readonly", "Whether writing is refused.", [](const View& v) { return v.read_only; }),
    attribute("cpp_type", "The name of the C++ type.",
              [](const View& v) { return cpp_name(v.type); }),
    attribute("T", "A View of the same memory with the axes reversed.",
              [](const View& v) { return with_axes_reversed(v); }),
    attribute("__cuda_array_interface__", "Version 3, for memory that the GPU can read.",
              [](const View& v) { return export_cuda_interface(v); }),
    {},
};

constexpr char sum_name[] = "view_sum";
constexpr char min_name[] = "view_min";
constexpr char max_name[] = "view_max";

template <const char* Name>
py::object in_python(py::handle self, Call call) {
  static Imported function("kokkos._algorithms", Name);
  // Exit ends a daemon thread by unwinding it without the GIL, so no destructor may hold this.
  PyObject* bound = checked(PyMethod_New(function().ptr(), self.ptr())).release().ptr();
  PyObject* result = PyObject_Vectorcall(bound, call.values, call.positional, call.keywords);
  Py_DECREF(bound);
  return checked(result);
}

py::object is_in_a_message(py::handle self, Call /*call*/) {
  return py::bool_(view_object(self).raw_exports > 0);
}

py::object as_read_only(py::handle self, Call /*call*/) {
  View view = view_of(self);
  view.read_only = true;
  return to_python(std::move(view));
}

PyMethodDef view_methods[] = {
    method<deep_copy_method>("deep_copy",
                             "deep_copy($self, src)\n--\n\nCopy from a scalar or from any array of "
                             "this shape and dtype."),
    method<create_mirror>(
        "create_mirror",
        "create_mirror($self, copy=True)\n--\n\nA new View of this shape that the host can read."),
    method<create_mirror_view>("create_mirror_view",
                               "create_mirror_view($self, copy=True)\n--\n\nThe same memory if the "
                               "host can read it, or else a mirror."),
    method<astype>("astype",
                   "astype($self, dtype, copy=True)\n--\n\nA new View with the elements converted "
                   "as NumPy does."),
    method<transpose>("transpose",
                      "transpose($self, *axes)\n--\n\nA View of the same memory with the axes in "
                      "that order, or reversed."),
    method<in_python<sum_name>>(
        "sum", "sum($self, axis=None, dtype=None, out=None)\n--\n\nThe sum of all elements."),
    method<in_python<min_name>>(
        "min", "min($self, axis=None, out=None)\n--\n\nThe least element, or NaN if there is one."),
    method<in_python<max_name>>(
        "max",
        "max($self, axis=None, out=None)\n--\n\nThe greatest element, or NaN if there is one."),
    method<reduce_for_pickle>("__reduce__", nullptr),
    method<reduce_for_protocol>("__reduce_ex__", nullptr),
    method<as_numpy>("__array__", "__array__($self, dtype=None, copy=None)\n--\n\n"),
    method<export_dlpack>(
        "__dlpack__",
        "__dlpack__($self, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"),
    method<dlpack_device>("__dlpack_device__", "__dlpack_device__($self)\n--\n\n"),
    method<flatten>("_flattened", nullptr),
    method<is_in_a_message>("_is_in_a_message", nullptr),
    method<as_read_only>("_read_only", nullptr),
    method<update_atomically>("_update", nullptr),
    {},
};

PyMemberDef members[] = {
    {"__weaklistoffset__", T_PYSSIZET,
     sizeof(PyObject) + offsetof(abi::Pybind11Instance, weak_references), READONLY, nullptr},
    {},
};

PyObject* describe(PyObject* self) {
  return entry(
      [&] { return py::module_::import("kokkos._display").attr("describe")(py::handle(self)); });
}

// As in pykokkos-base, and in spite of having a length.
int always_true(PyObject* /*self*/) { return 1; }

}  // namespace

void define_view_base(py::module_& module) {
  PyType_Slot slots[] = {
      slot(Py_tp_doc, "An array in a Kokkos memory space. kokkos.array makes one."),
      slot(Py_tp_new, construct_view),
      slot(Py_tp_dealloc, deallocate),
      slot(Py_tp_traverse, traverse_view),
      slot(Py_tp_repr, describe),
      slot(Py_tp_getset, attributes),
      slot(Py_tp_methods, view_methods),
      slot(Py_tp_members, members),
      slot(Py_tp_iter, iterate),
      slot(Py_nb_bool, always_true),
      slot(
          Py_nb_int, +[](PyObject* self) { return as_number(self, PyNumber_Long); }),
      slot(
          Py_nb_float, +[](PyObject* self) { return as_number(self, PyNumber_Float); }),
      slot(Py_sq_contains, contains),
      slot(Py_sq_length, length),
      slot(Py_sq_item, get_row),
      slot(Py_mp_subscript, get_item),
      slot(Py_mp_ass_subscript, set_item),
      slot(Py_bf_getbuffer, export_buffer),
      slot(Py_bf_releasebuffer, release_buffer),
      {},
  };
  view_base = define_type(module, "View", sizeof(ViewObject), slots);
}

}  // namespace kokkos_jit::python
