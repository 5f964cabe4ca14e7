// Combining partial results across a GPU's threads, in an order that is the same on every run.
#pragma once

#include <kokkos_jit/kernel_abi.hpp>

namespace kokkos_jit::kernel::cuda {

inline constexpr unsigned warp = 32;
inline constexpr unsigned all_lanes = 0xffffffff;

// What the thread `distance` lanes below holds.
template <class Partial>
__device__ Partial from_below(const Partial& mine, unsigned distance) {
  unsigned words[(sizeof(Partial) + 3) / 4] = {};
  memcpy(words, &mine, sizeof mine);
  for (unsigned& word : words) word = __shfl_up_sync(all_lanes, word, distance);
  Partial theirs;
  memcpy(static_cast<void*>(&theirs), words, sizeof theirs);
  return theirs;
}

template <class Partial>
__device__ void scan_warp(Partial& mine) {
  for (unsigned distance = 1; distance < warp; distance *= 2) {
    const Partial below = from_below(mine, distance);
    if (threadIdx.x % warp >= distance) mine.join(below);
  }
}

// Replaces `mine` by the join over all earlier threads of the block, and returns the join over all.
// Blocks are whole warps.
template <class Partial>
__device__ Partial scan_block(Partial& mine) {
  __shared__ uint4 storage[warp][(sizeof(Partial) + 15) / 16];
  const auto total_of = [&](unsigned number) -> Partial& {
    return *reinterpret_cast<Partial*>(storage[number]);
  };
  const unsigned lane = threadIdx.x % warp;
  const unsigned warps = blockDim.x / warp;
  scan_warp(mine);
  __syncthreads();
  if (lane == warp - 1) total_of(threadIdx.x / warp) = mine;
  __syncthreads();
  if (threadIdx.x < warp) {
    Partial sum = lane < warps ? total_of(lane) : mine;
    scan_warp(sum);
    total_of(lane) = sum;
  }
  __syncthreads();
  mine = from_below(mine, 1);
  if (lane == 0) mine.start();
  if (threadIdx.x >= warp) mine.join(total_of((threadIdx.x / warp) - 1));
  return total_of(warps - 1);
}

// The join of the first `count` blocks' results, in every thread.
template <class Partial>
__device__ Partial join_blocks(const void* partials, unsigned count) {
  Partial sum;
  sum.start();
  for (unsigned k = threadIdx.x; k < count; k += blockDim.x)
    sum.join(static_cast<const Partial*>(partials)[k]);
  return scan_block(sum);
}

// Leaves each block's result in `partials`. The last block to finish joins them into `result`.
template <class Partial>
__device__ void reduce_grid(Partial mine, void* partials, void* result) {
  const Partial total = scan_block(mine);
  auto* finished = reinterpret_cast<unsigned*>(static_cast<char*>(partials) +
                                               (abi::max_blocks * abi::partial_bytes));
  bool last = false;
  if (threadIdx.x == 0) {
    static_cast<Partial*>(partials)[blockIdx.x] = total;
    __threadfence();
    // This wraps to 0, ready for the next launch.
    last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  if (__syncthreads_or(last) == 0) return;
  const Partial all = join_blocks<Partial>(partials, gridDim.x);
  if (threadIdx.x == 0) *static_cast<Partial*>(result) = all;
}

}  // namespace kokkos_jit::kernel::cuda
