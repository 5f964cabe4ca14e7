// deep_copy, slice assignment, mirrors and conversions.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

// The runtime's `deep_copy` and `copied`, without the GIL where they are slow.
void copy_views(const View& dst, const View& src);
View copy_as(const View& view, ViewType type, const std::string& label);

py::object deep_copy_function(py::handle module, Call call);
py::object deep_copy_method(py::handle self, Call call);
// `dst[...] = value`. Unlike deep_copy, it converts and broadcasts as NumPy does.
void assign(const View& dst, py::handle value);

py::object create_mirror(py::handle self, Call call);
py::object create_mirror_view(py::handle self, Call call);
py::object astype(py::handle self, Call call);

}  // namespace kokkos_jit::python
