// What `kokkos-jit precompile` is built on.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python {

void define_precompile(py::module_& module);

}  // namespace kokkos_jit::python
