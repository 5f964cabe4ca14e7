// What this build of a kernel takes for granted: see abi::fact.
//
// One body of code serves the general kernel and every specialised one. Under clang the table is
// filled in after the front end has run, so a specialisation needs only the cached bitcode.
#pragma once

#include <kokkos_jit/kernel_abi.hpp>

#ifndef KOKKOS_JIT_FACTS
extern "C" const int64_t kokkos_jit_facts[];
#endif

namespace kokkos_jit::kernel {

#ifdef KOKKOS_JIT_FACTS
KOKKOS_JIT_FUNCTION constexpr int64_t fact(int slot) {
  constexpr int64_t table[] = {KOKKOS_JIT_FACTS};
  return table[slot];
}
#else
KOKKOS_JIT_FUNCTION int64_t fact(int slot) { return kokkos_jit_facts[slot]; }
#endif

KOKKOS_JIT_FUNCTION bool holds(int slot) { return fact(slot) == 1; }

// `value`, as a constant where it is a fact.
template <int Slot>
KOKKOS_JIT_FUNCTION int64_t known(int64_t value) {
  return fact(Slot) == abi::fact::unknown ? value : fact(Slot);
}

}  // namespace kokkos_jit::kernel
