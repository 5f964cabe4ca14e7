// Serves modules that were built for pykokkos-base, and so cast exact C++ types with pybind11's
// generic casters.
//
// Such a caster asks the Python class of an unknown argument for a loader. Our metaclass answers by
// building that type's shim. From then on each View of the class carries the C++ object where
// pybind11 keeps it, and the class is registered, which also lets C++ return it.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

void define_generic_casters(py::module_& module);

// Of a View class, and of the classes of execution spaces and pools.
PyTypeObject* view_metaclass();
py::object handle_metaclass();

// Registers the View types that loaded modules name, since they may return one unasked.
void register_clients_types();

// At the birth and death of a View object.
void enlist(ViewObject& self, ViewClass& kind);
void delist(ViewObject& self) noexcept;

// `self` now has the memory and shape of `now`.
void replace_view(py::handle self, abi::View now);

}  // namespace kokkos_jit::python
