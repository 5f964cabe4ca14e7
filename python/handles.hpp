// Execution-space instances and random pools.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python {

void define_handles(py::module_& module);

}  // namespace kokkos_jit::python
