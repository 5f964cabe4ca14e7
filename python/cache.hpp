// What `kokkos-jit cache` is built on.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python {

void define_cache(py::module_& module);

}  // namespace kokkos_jit::python
