// What `kokkos.mpi.share_cache` is built on.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python {

void define_sharing(py::module_& module);

}  // namespace kokkos_jit::python
