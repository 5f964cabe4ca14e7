// A pickle holds a View's class name, label, shape, and elements in the order of its layout.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

py::object reduce_for_pickle(py::handle self, Call call);
py::object reduce_for_protocol(py::handle self, Call call);
py::object unpickle(py::handle module, Call call);

}  // namespace kokkos_jit::python
