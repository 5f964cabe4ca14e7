// The prelude of a kernel that needs only the lean part of Kokkos.
#pragma once

// Clang 19 cannot include <string> after a precompiled header that has <stdlib.h> without it.
#ifdef __clang__
#include <string>
#endif

#include <kokkos_jit/lean/Kokkos_Core.hpp>

namespace kokkos_jit::kernel {
template <class...>
struct List;
using ComplexTypes = List<>;
}  // namespace kokkos_jit::kernel

#include <kokkos_jit/kernel/abort.hpp>
#include <kokkos_jit/kernel/call.hpp>
#include <kokkos_jit/kernel/host_loop.hpp>
#ifdef __CUDACC__
#include <kokkos_jit/kernel/cuda_loop.cuh>
#endif

namespace kokkos_jit::kernel {

template <class View>
KOKKOS_JIT_FUNCTION View make_view(abi::Fault* fault, typename View::value_type* data, int /*rank*/,
                                   const int64_t* extents, const int64_t* strides) {
  return View(fault, data, extents, strides);
}

template <class View>
void emit_view(const abi::Launch& /*launch*/, const View& /*view*/) {
  static_assert(sizeof(View) == 0, "returning a View needs Kokkos itself");
}

static inline void before_device_launch() {}

}  // namespace kokkos_jit::kernel
