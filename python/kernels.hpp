// Sources, their functions, and parallel_for, parallel_reduce and parallel_scan.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python {

void define_kernels(py::module_& module);

}  // namespace kokkos_jit::python
