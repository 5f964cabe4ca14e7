// __cuda_array_interface__ version 3, both ways.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

View import_cuda_interface(py::handle object, const std::string* label);
// Raises AttributeError where there is none, since consumers probe with hasattr.
py::object export_cuda_interface(const View& view);

}  // namespace kokkos_jit::python
