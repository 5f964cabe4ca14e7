// A radix sort on the GPU. Through Kokkos and Thrust it would take twice as long to compile, and
// would ask the driver for memory each time.
#pragma once

#include <Kokkos_Core.hpp>
#include <cub/device/device_radix_sort.cuh>
#include <stdexcept>

namespace kokkos_jit {

// Gives the bytes that `scratch` must have, and sorts only if it has them. NaNs go to the end.
template <class View, class Bytes>
size_t sort(View keys, Bytes scratch) {
  using Key = typename View::value_type;
  const Kokkos::Cuda space;
  const auto check = [](cudaError_t code) {
    if (code != cudaSuccess)
      throw std::runtime_error(std::string("CUDA error while sorting: ") +
                               cudaGetErrorString(code));
  };
  const auto count = static_cast<int64_t>(keys.size());
  const size_t bytes = count * sizeof(Key);
  cub::DoubleBuffer<Key> buffers(keys.data(), reinterpret_cast<Key*>(scratch.data()));
  size_t more = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, more, buffers, count));
  if (scratch.size() < bytes + more) return bytes + more;

  // A NaN with a sign bit would go to the front.
  if (std::is_floating_point_v<Key>) {
    Kokkos::parallel_for(
        "sort", Kokkos::RangePolicy<Kokkos::Cuda, Kokkos::IndexType<int64_t>>(0, count),
        KOKKOS_LAMBDA(int64_t i) {
          if (keys(i) != keys(i)) keys(i) = std::numeric_limits<Key>::quiet_NaN();
        });
  }
  check(cub::DeviceRadixSort::SortKeys(scratch.data() + bytes, more, buffers, count, 0,
                                       8 * sizeof(Key), space.cuda_stream()));
  if (buffers.Current() != keys.data()) {
    check(cudaMemcpyAsync(keys.data(), buffers.Current(), bytes, cudaMemcpyDefault,
                          space.cuda_stream()));
  }
  check(cudaStreamSynchronize(space.cuda_stream()));
  return bytes + more;
}

}  // namespace kokkos_jit
