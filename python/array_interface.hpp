// NumPy's __array_interface__, and __cuda_array_interface__ version 3, which is modelled on it.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

View import_host_interface(py::handle object, const std::string* label);
View import_cuda_interface(py::handle object, const std::string* label);
py::object export_cuda_interface(const View& view);

}  // namespace kokkos_jit::python
