// GPU copies whose source and destination run different ways.
//
// A block reads one tile along the source's runs, turns it in shared memory, and writes it along
// the destination's. Only the start of each run takes divisions; they are tabulated once a tile.
#pragma once

#include <kokkos_jit/move/cuda_axes.cuh>

namespace kokkos_jit::move::cuda {

inline constexpr uint32_t warp_size = 32;
// Any more on one multiprocessor, and registers spill.
inline constexpr int resident_blocks = 5;
inline constexpr size_t skinny_bytes = 16384;

// How a block's threads cover runs of `extent` elements. Narrow elements are limited by
// instructions and not by memory, so where a run is contiguous each thread takes `Repeats` elements
// of it, a warp apart, for one address computation.
template <uint32_t Repeats>
struct Sweep {
  explicit Sweep(int64_t extent)
      : extent(static_cast<uint32_t>(extent)),
        threads(extent / Repeats),
        runs(block_size / threads.value) {}

  // Gives this thread's first element in a run, and sets `run` to its first run.
  __device__ uint32_t start(uint32_t& run) const {
    run = threadIdx.x;
    const uint32_t lane = threads.take_remainder(run);
    if (run >= runs) run = UINT32_MAX;
    return Repeats == 1 ? lane : (lane / warp_size * warp_size * Repeats) + (lane % warp_size);
  }

  uint32_t extent;
  Divisor threads;  // to one run
  uint32_t runs;    // at a time
};

template <int Rank>
struct Tiling {
  Axes<Rank> row;
  Axes<Rank> column;
  Axes<Rank> outer;
  Divisor across;
  Divisor down;
  uint32_t pitch;  // of the buffer in shared memory
};

// Elements that a thread has in flight.
template <class Element>
inline constexpr uint32_t depth = least<uint32_t>(16, 64 / sizeof(Element));

template <class Element, uint32_t Repeats>
__device__ __forceinline__ void read_tile(Element* buffer, uint32_t pitch,
                                          const Element* __restrict__ src, const int64_t* starts,
                                          int64_t step, uint32_t runs, uint32_t extent,
                                          const Sweep<Repeats>& sweep) {
  constexpr uint32_t batch = pieces(depth<Element>, Repeats);
  uint32_t run = 0;
  const uint32_t first = sweep.start(run);
  src += Repeats == 1 ? first * step : first;
  buffer += first * pitch;
#pragma unroll 1
  for (; run < runs; run += batch * sweep.runs) {
    Element held[batch][Repeats];
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k) {
      // Reading the last run again costs less than a branch.
      const Element* from = src + starts[least(run + (k * sweep.runs), runs - 1)];
#pragma unroll
      for (uint32_t m = 0; m < Repeats; ++m) {
        if (first + (m * warp_size) < extent) held[k][m] = from[m * warp_size];
      }
    }
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k) {
      Element* to = buffer + least(run + (k * sweep.runs), runs - 1);
#pragma unroll
      for (uint32_t m = 0; m < Repeats; ++m) {
        if (run + (k * sweep.runs) < runs) to[m * warp_size * pitch] = held[k][m];
      }
    }
  }
}

template <class Element, uint32_t Repeats>
__device__ __forceinline__ void write_tile(const Element* buffer, uint32_t pitch,
                                           Element* __restrict__ dst, const int64_t* starts,
                                           int64_t step, uint32_t runs, uint32_t extent,
                                           const Sweep<Repeats>& sweep) {
  uint32_t run = 0;
  const uint32_t first = sweep.start(run);
  dst += Repeats == 1 ? first * step : first;
#pragma unroll 4
  for (; run < runs; run += sweep.runs) {
    Element* to = dst + starts[run];
    const Element* from = buffer + (run * pitch) + first;
#pragma unroll
    for (uint32_t m = 0; m < Repeats; ++m) {
      const Element element = from[m * warp_size];
      if (first + (m * warp_size) < extent) to[m * warp_size] = element;
    }
  }
}

template <class Element, int Rank, class Writing, class Reading>
__global__ void __launch_bounds__(block_size, resident_blocks)
    transposed(Element* __restrict__ dst, const Element* __restrict__ src, Tiling<Rank> tiling,
               Writing writing, Reading reading) {
  extern __shared__ Wide shared[];
  auto* src_at = reinterpret_cast<int64_t*>(shared);
  int64_t* dst_at = src_at + writing.extent;
  auto* buffer = reinterpret_cast<Element*>(shared + pieces(writing.extent + reading.extent, 2U));

  uint32_t number = blockIdx.x;
  const uint32_t left = tiling.across.take_remainder(number) * writing.extent;
  const uint32_t top = tiling.down.take_remainder(number) * reading.extent;
  const uint32_t length = least(writing.extent, tiling.row.count - left);
  const uint32_t height = least(reading.extent, tiling.column.count - top);
  const int64_t dst_step = tiling.row.dst[0];
  const int64_t src_step = tiling.column.src[0];
  const Offsets base = tiling.outer(number);

  for (uint32_t i = threadIdx.x; i < length; i += block_size) src_at[i] = tiling.row(left + i).src;
  // From the block's other end, so that other warps fill the second table meanwhile.
  for (uint32_t j = block_size - 1 - threadIdx.x; j < height; j += block_size) {
    dst_at[j] = tiling.column(top + j).dst;
  }
  __syncthreads();
  read_tile(buffer, tiling.pitch, src + base.src + (top * src_step), src_at, src_step, length,
            height, reading);
  __syncthreads();
  write_tile(buffer, tiling.pitch, dst + base.dst + (left * dst_step), dst_at, dst_step, height,
             length, writing);
}

template <class Element, int Rank, class Writing, class Reading>
void launch_tiles(const abi::Plan& plan, Writing writing, Reading reading, cudaStream_t stream) {
  // Rows of the buffer are an odd number of banks apart, so that a column has no conflicts.
  constexpr uint32_t per_bank = pieces<uint32_t>(4, sizeof(Element));
  const Tiling<Rank> tiling = {Axes<Rank>(plan.row),
                               Axes<Rank>(plan.column),
                               Axes<Rank>(plan.outer),
                               Divisor(pieces<int64_t>(plan.row.count, writing.extent)),
                               Divisor(pieces<int64_t>(plan.column.count, reading.extent)),
                               (pieces(writing.extent, per_bank) | 1) * per_bank};
  const size_t shared = (pieces(writing.extent + reading.extent, 2U) * sizeof(Wide)) +
                        (reading.extent * tiling.pitch * sizeof(Element));
  const uint32_t blocks = tiling.across.value * tiling.down.value * tiling.outer.count;
  transposed<Element, Rank, Writing, Reading><<<blocks, block_size, shared, stream>>>(
      static_cast<Element*>(plan.dst), static_cast<const Element*>(plan.src), tiling, writing,
      reading);
}

template <class Element, int Rank>
void transposition(const abi::Plan& plan, cudaStream_t stream) {
  constexpr int64_t length = sizeof(Element) <= 4 ? 128 : 512 / sizeof(Element);
  constexpr int64_t height = sizeof(Element) == 1 ? 128 : sizeof(Element) <= 4 ? 64 : 32;
  // A skinny matrix's tile has all of the short side, and is longer the other way.
  constexpr uint32_t repeats = sizeof(Element) < 16 ? 4 : 2;
  const int64_t narrow = least(plan.row.count, plan.column.count);
  int64_t wide = repeats * block_size;
  while (wide * narrow * sizeof(Element) > skinny_bytes && wide > repeats * warp_size) wide /= 2;
  const bool skinny = narrow < least<int64_t>(48, 2 * skinny_bytes / (wide * sizeof(Element)));

  const auto launch = [&](auto writing, auto reading) {
    launch_tiles<Element, Rank>(plan, writing, reading, stream);
  };
  if (skinny && narrow == plan.row.count && plan.column.src[0] == 1) {
    launch(Sweep<1>(narrow), Sweep<repeats>(wide));
  } else if (skinny && narrow == plan.column.count && plan.row.dst[0] == 1) {
    launch(Sweep<repeats>(wide), Sweep<1>(narrow));
  } else if (plan.row.dst[0] == 1 && plan.column.src[0] == 1) {
    launch(Sweep<length / warp_size>(length), Sweep<height / warp_size>(height));
  } else {
    launch(Sweep<1>(least<int64_t>(plan.row.count, plan.column.count < 8 ? block_size : length)),
           Sweep<1>(least<int64_t>(plan.column.count, plan.row.count < 8 ? block_size : height)));
  }
}

}  // namespace kokkos_jit::move::cuda
