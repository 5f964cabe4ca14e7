// The buffer protocol (PEP 3118), both ways.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

View import_buffer(py::handle object, const std::string* label);

int export_buffer(PyObject* self, Py_buffer* buffer, int flags);
void release_buffer(PyObject* self, Py_buffer* buffer);

// `__array__`. NumPy hides why a buffer was refused, and then calls this, which says why.
py::object as_numpy(py::handle self, Call call);

}  // namespace kokkos_jit::python
