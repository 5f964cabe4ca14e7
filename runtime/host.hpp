// The host's threads, and the core's fill and copy on them.
#pragma once

#include <cstdint>
#include <mutex>

#include "kokkos_jit/abi.hpp"

namespace kokkos_jit::host {

// Calls `work(state, part, parts)` once for each part, on at most `threads` threads.
using Work = void (*)(const void* state, int32_t part, int32_t parts);
void in_parallel(int threads, Work work, const void* state);

template <class Function>
void in_parallel(int threads, const Function& function) {
  if (threads <= 1) return function(0, 1);
  in_parallel(
      threads,
      [](const void* state, int32_t part, int32_t parts) {
        (*static_cast<const Function*>(state))(part, parts);
      },
      &function);
}

// How many OpenMP regions the calling thread is inside.
int parallel_level();

// To be held around code that may launch through Kokkos itself. Old versions of Kokkos can do that
// on only one thread at a time.
std::unique_lock<std::mutex> enter_kokkos(bool may_launch);

// Before fork: a child has none of its parent's threads, and would wait for them for ever.
void dismiss_threads();

const abi::Mover& mover(int size);

}  // namespace kokkos_jit::host
