// What `kokkos-jit cache`, `kokkos-jit precompile` and `kokkos.mpi.share_cache` are built on.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python {

void define_cache(py::module_& module);

}  // namespace kokkos_jit::python
