// deep_copy, slice assignment, mirrors, conversions and pickling.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

py::object deep_copy_function(py::handle module, Call call);
py::object deep_copy_method(py::handle self, Call call);
// `dst[...] = value`. Unlike deep_copy, it converts and broadcasts as NumPy does.
void assign(const View& dst, py::handle value);

py::object create_mirror(py::handle self, Call call);
py::object create_mirror_view(py::handle self, Call call);
py::object astype(py::handle self, Call call);

py::object reduce_for_pickle(py::handle self, Call call);
py::object unpickle(py::handle module, Call call);

}  // namespace kokkos_jit::python
