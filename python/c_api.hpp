// What <kokkos_jit/pybind11.hpp> calls.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python {

void define_c_api(py::module_& module);

}  // namespace kokkos_jit::python
