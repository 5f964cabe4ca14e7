// What kokkos.jit, kokkos.config and the command line are built on.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python {

void define_jit(py::module_& module);

}  // namespace kokkos_jit::python
