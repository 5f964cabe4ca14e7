// Kokkos's atomic arithmetic on 32-bit and 64-bit numbers. Like Kokkos's, it is relaxed.
// It is also added to the versions of Kokkos that have only part of it.
#pragma once

#include <kokkos_jit/element.hpp>
#include <type_traits>

#if KOKKOS_JIT_PROVIDED == 0 || \
    (KOKKOS_JIT_PROVIDED < 40000 && !defined(KOKKOS_ENABLE_IMPL_DESUL_ATOMICS))

namespace kokkos_jit::lean {

template <class Type>
concept Atomic = std::is_arithmetic_v<Type> && (sizeof(Type) == 4 || sizeof(Type) == 8);

template <class Type>
using Bits = std::conditional_t<sizeof(Type) == 4, unsigned, unsigned long long>;

// Replaces the value x by change(x), and returns x.
template <class Type, class Change>
KOKKOS_JIT_FUNCTION Type update(Type* address, Change change) {
  auto* bits = reinterpret_cast<Bits<Type>*>(address);
  for (Bits<Type> seen = *static_cast<volatile Bits<Type>*>(bits);;) {
    const Bits<Type> expected = seen;
    const auto desired = same_bits<Bits<Type>>(static_cast<Type>(change(same_bits<Type>(seen))));
    if (desired == expected) return same_bits<Type>(seen);
#ifdef __CUDA_ARCH__
    seen = atomicCAS(bits, expected, desired);
#else
    __atomic_compare_exchange_n(bits, &seen, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
    if (seen == expected) return same_bits<Type>(seen);
  }
}

// Kokkos's atomic_min and atomic_max always replace a NaN. They also store one, except where they
// use clang's built-in functions. With CUDA, clang never compiles them.
template <class Type>
KOKKOS_JIT_FUNCTION bool is_ignored([[maybe_unused]] Type value) {
#if defined(__clang__) && KOKKOS_VERSION >= 50000 && !defined(KOKKOS_ENABLE_CUDA)
  return __builtin_isnan(static_cast<double>(value));
#else
  return false;
#endif
}

}  // namespace kokkos_jit::lean

namespace Kokkos {

template <kokkos_jit::lean::Atomic Type>
KOKKOS_JIT_FUNCTION Type atomic_fetch_add(Type* address, std::type_identity_t<Type> value) {
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<std::is_integral_v<Type>, kokkos_jit::lean::Bits<Type>, Type>;
  return static_cast<Type>(
      atomicAdd(reinterpret_cast<Native*>(address), static_cast<Native>(value)));
#else
  if constexpr (std::is_integral_v<Type>) {
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
  } else {
    return kokkos_jit::lean::update(address, [value](Type old) { return old + value; });
  }
#endif
}

template <kokkos_jit::lean::Atomic Type>
KOKKOS_JIT_FUNCTION void atomic_add(Type* address, std::type_identity_t<Type> value) {
  atomic_fetch_add(address, value);
}

template <kokkos_jit::lean::Atomic Type>
KOKKOS_JIT_FUNCTION void atomic_sub(Type* address, std::type_identity_t<Type> value) {
  atomic_fetch_add(address, -value);
}

template <kokkos_jit::lean::Atomic Type>
KOKKOS_JIT_FUNCTION void atomic_inc(Type* address) {
  atomic_fetch_add(address, 1);
}

template <kokkos_jit::lean::Atomic Type>
KOKKOS_JIT_FUNCTION void atomic_min(Type* address, std::type_identity_t<Type> value) {
  if (kokkos_jit::lean::is_ignored(value)) return;
  kokkos_jit::lean::update(address, [value](Type old) { return old < value ? old : value; });
}

template <kokkos_jit::lean::Atomic Type>
KOKKOS_JIT_FUNCTION void atomic_max(Type* address, std::type_identity_t<Type> value) {
  if (kokkos_jit::lean::is_ignored(value)) return;
  kokkos_jit::lean::update(address, [value](Type old) { return old > value ? old : value; });
}

}  // namespace Kokkos

#endif
