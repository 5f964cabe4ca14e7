// Shows the garbage collector a View's hold on the array that it wraps.
//
// That hold belongs to the memory's reference count, which subviews and C++ share. So each View
// object also has a reference of its own to the array, and one of them reports the count's as well,
// for as long as View objects hold every share.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

// After `self` has got its View or its exact C++ View, or either has changed.
void track_lender(ViewObject& self);
// Before it gives them up.
void forget_lender(ViewObject& self) noexcept;

int traverse_view(PyObject* self, visitproc visit, void* arg);

}  // namespace kokkos_jit::python
