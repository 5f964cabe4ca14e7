// kokkos.tools: Kokkos Tools' events and callbacks.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python {

void define_tools(py::module_& module);
// Before the interpreter goes, since Kokkos may outlive it.
void clear_callbacks();

}  // namespace kokkos_jit::python
