// A View's shim as one would first write it: construct, fill, and copy across layouts.

#include <Kokkos_Core.hpp>

using Left = Kokkos::View<double*******, Kokkos::LayoutLeft>;
using Right = Kokkos::View<double*******, Kokkos::LayoutRight>;

extern "C" Left* construct(const char* label, const size_t* n) {
  return new Left(std::string(label), n[0], n[1], n[2], n[3], n[4], n[5], n[6]);
}
extern "C" void fill(const Left* view, double value) { Kokkos::deep_copy(*view, value); }
extern "C" void copy(const Left* dst, const Right* src) { Kokkos::deep_copy(*dst, *src); }
