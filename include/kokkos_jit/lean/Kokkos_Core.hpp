// The part of Kokkos that loop bodies use, without the rest.
//
// Kokkos's headers cost nvcc 12 s and clang 1.5 s, so a kernel is first compiled against these. A
// source that uses anything more fails here and is compiled against Kokkos itself. Whatever is here
// must therefore mean exactly what it does there; what cannot, is left out. jit/lean_check.hpp
// keeps away the sources that could notice without failing.
#pragma once

#define KOKKOS_MACROS_HPP
#include <KokkosCore_config.h>

#ifdef __CUDACC__
#define KOKKOS_FUNCTION __host__ __device__
#else
#define KOKKOS_FUNCTION
#endif
#define KOKKOS_INLINE_FUNCTION KOKKOS_FUNCTION inline
#define KOKKOS_FORCEINLINE_FUNCTION KOKKOS_JIT_FUNCTION
#define KOKKOS_LAMBDA [=] KOKKOS_FUNCTION
#define KOKKOS_RESTRICT __restrict

// The version of Kokkos whose own functions are there already.
#define KOKKOS_JIT_PROVIDED 0

#if KOKKOS_VERSION >= 30600
// The code comes with or without parentheses around it.
#define KOKKOS_JIT_BLOCK(code) {KOKKOS_JIT_EXPAND(KOKKOS_JIT_OPEN code)}
#define KOKKOS_JIT_OPEN(...) KOKKOS_JIT_OPEN __VA_ARGS__
#define KOKKOS_JIT_EXPAND(...) KOKKOS_JIT_PASTE(__VA_ARGS__)
#define KOKKOS_JIT_PASTE(...) KOKKOS_JIT_DROP_##__VA_ARGS__
#define KOKKOS_JIT_DROP_KOKKOS_JIT_OPEN
#ifdef __CUDA_ARCH__
#define KOKKOS_IF_ON_DEVICE(code) KOKKOS_JIT_BLOCK(code)
#define KOKKOS_IF_ON_HOST(code) \
  {                             \
  }
#else
#define KOKKOS_IF_ON_DEVICE(code) \
  {                               \
  }
#define KOKKOS_IF_ON_HOST(code) KOKKOS_JIT_BLOCK(code)
#endif
#endif

#include <kokkos_jit/lean/atomic.hpp>
#include <kokkos_jit/lean/math.hpp>
#include <kokkos_jit/lean/view.hpp>

namespace Kokkos {

template <class Type, size_t Count>
struct Array {
  KOKKOS_JIT_FUNCTION constexpr Type& operator[](size_t i) { return elements_[i]; }
  KOKKOS_JIT_FUNCTION constexpr const Type& operator[](size_t i) const { return elements_[i]; }
  KOKKOS_JIT_FUNCTION static constexpr size_t size() { return Count; }

  Type elements_[Count];
};

template <class Scalar, class Index>
struct ValLocScalar {
  Scalar val;
  Index loc;
};

template <class Scalar, class Index>
struct MinLoc {
  using value_type = ValLocScalar<Scalar, Index>;
};

template <class Scalar, class Index>
struct MaxLoc {
  using value_type = ValLocScalar<Scalar, Index>;
};

}  // namespace Kokkos
