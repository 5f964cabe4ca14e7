// A module for pykokkos-base, which casts exact View types.

#include <pybind11/pybind11.h>

#include <Kokkos_Core.hpp>

template <class Data>
#if KOKKOS_VERSION >= 30700 && KOKKOS_VERSION < 50000
using View = Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace,
                          Kokkos::Experimental::EmptyViewHooks>;
#else
using View = Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>;
#endif

PYBIND11_MODULE(generic_cast, module) {
  module.def("take_row", [](const View<double*>& /*view*/) {});
  module.def("take_matrix", [](const View<double**>& /*view*/) {});
}
