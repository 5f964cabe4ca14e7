// Fill and copy on a CUDA device. The core instantiates this once per element size, for any rank;
// a View's shim does so for its own rank and this GPU.
//
// No Kokkos header is included: with one, nvcc needs ten times as long.
#pragma once

#include <kokkos_jit/move/cuda_lines.cuh>
#include <kokkos_jit/move/cuda_transpose.cuh>

namespace kokkos_jit::move::cuda {

template <class To, class From, int Rank>
int32_t run(const abi::Plan* plan, int32_t /*part*/, int32_t /*parts*/, void* stream) {
  auto* const queue = static_cast<cudaStream_t>(stream);
  cudaGetLastError();  // An error that another library left is not this launch's.
  if constexpr (Rank > 1 && is_plain_copy<To, From>) {
    // `row` and `column` have an axis each, so no group has them all.
    if (plan->transposes) transposition<To, Rank - 1>(*plan, queue);
  }
  if (!plan->transposes) lines<To, From, (Rank > 1 ? Rank : 1)>(*plan, queue);
  return cudaGetLastError();
}

}  // namespace kokkos_jit::move::cuda
