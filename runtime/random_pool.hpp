// What defines a Kokkos::Random_XorShift pool.
#pragma once

#include <cstdint>

#include "runtime/tables.hpp"

namespace kokkos_jit {

struct RandomPool {
  int bits;  // 64 or 1024
  Backend backend;
  uint64_t seed;
  int64_t states;  // 0 for as many as the back end has threads
};

}  // namespace kokkos_jit
