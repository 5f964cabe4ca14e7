// v[...], len(v), iteration and transposition.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

PyObject* get_item(PyObject* self, PyObject* key);
int set_item(PyObject* self, PyObject* key, PyObject* value);
PyObject* get_row(PyObject* self, Py_ssize_t index);
Py_ssize_t length(PyObject* self);
int contains(PyObject* self, PyObject* value);
// Without this, `int` and `float` would read the buffer as text.
PyObject* as_number(PyObject* self, PyObject* (*convert)(PyObject*));
PyObject* iterate(PyObject* self);

py::object transpose(py::handle self, Call call);
py::object with_axes_reversed(const View& view);

// `_flattened()`: a plain View of the same elements, in any order, of rank 1 if it can be.
py::object flatten(py::handle self, Call call);

// `_update(function)` on a View of rank 0: replaces the element x by function(x) in one atomic
// step, or only reads it if there is no function. Returns the new value.
py::object update_atomically(py::handle self, Call call);

}  // namespace kokkos_jit::python
