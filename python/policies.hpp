// RangePolicy, MDRangePolicy, TeamPolicy and the reducers.
#pragma once

#include "python/calls.hpp"
#include "runtime/kernel/signature.hpp"

namespace kokkos_jit::python {

void define_policies(py::module_& module);

// A policy object itself, or else `spare`, filled from an int, a range or a tuple of those.
const kernel::Policy& to_policy(py::handle object, kernel::Policy& spare);

// One reducer or a sequence of them. Returns how many.
size_t to_reducers(py::handle object, std::span<kernel::Reducer> reducers);

}  // namespace kokkos_jit::python
