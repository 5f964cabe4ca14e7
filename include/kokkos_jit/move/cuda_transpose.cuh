// GPU copies whose source and destination run different ways.
//
// A block reads one tile along the source's runs, turns it in shared memory, and writes it along
// the destination's. Only the start of each run takes divisions; they are tabulated once a tile.
#pragma once

#include <kokkos_jit/move/cuda_axes.cuh>

namespace kokkos_jit::move::cuda {

#ifndef KJ_LEN
#define KJ_LEN (sizeof(Element) == 16 ? 32 : 64)
#endif
#ifndef KJ_HEI
#define KJ_HEI (sizeof(Element) >= 8 ? 32 : 64)
#endif
#ifndef KJ_BLOCKS
#define KJ_BLOCKS 4
#endif

template <uint32_t Value>
struct Constant {
  __device__ uint32_t take_remainder(uint32_t& n) const {
    const uint32_t remainder = n % Value;
    n /= Value;
    return remainder;
  }

  static constexpr uint32_t value = Value;
};

// The tile of large matrices. With constant sides, most index arithmetic folds away.
template <class Element>
struct UsualTile {
  static constexpr uint32_t area = KJ_LEN * KJ_HEI;

  Constant<KJ_LEN> length;  // along the destination's runs
  Constant<KJ_HEI> height;  // along the source's
};

// A skinny matrix's: all of the short side, and as much of the other as fits.
template <class Element>
struct FittedTile {
  static constexpr uint32_t area = UsualTile<Element>::area;

  explicit FittedTile(const abi::Plan& plan) {
    const int64_t narrow = least(plan.row.count, plan.column.count);
    const int64_t most = least<int64_t>(area / narrow, 1024);
    const int64_t wide = most >= 32 ? most / 32 * 32 : most / 8 * 8;
    length = Divisor(narrow == plan.row.count ? narrow : wide);
    height = Divisor(narrow == plan.row.count ? wide : narrow);
  }

  Divisor length;
  Divisor height;
};

// Rows of shared memory are an odd number of banks apart, so that a column has no conflicts.
template <class Element>
KOKKOS_JIT_FUNCTION uint32_t pitch_of(uint32_t length) {
  constexpr uint32_t per_bank = sizeof(Element) < 4 ? 4 / sizeof(Element) : 1;
  return (pieces(length, per_bank) | 1) * per_bank;
}

template <int Rank>
struct Tiling {
  Axes<Rank> row;
  Axes<Rank> column;
  Axes<Rank> outer;
  Divisor across;
  Divisor down;
};

template <class Element, int Rank, class Tile>
__global__ void __launch_bounds__(block_size, KJ_BLOCKS)
    transposed(Element* __restrict__ dst, const Element* __restrict__ src, Tiling<Rank> tiling,
               Tile tile) {
  extern __shared__ Wide shared[];
  const uint32_t pitch = pitch_of<Element>(tile.length.value);
  auto* src_at = reinterpret_cast<int64_t*>(shared);
  int64_t* dst_at = src_at + tile.length.value;
  auto* buffer =
      reinterpret_cast<Element*>(shared + pieces(tile.length.value + tile.height.value, 2U));

  uint32_t number = blockIdx.x;
  const uint32_t left = tiling.across.take_remainder(number) * tile.length.value;
  const uint32_t top = tiling.down.take_remainder(number) * tile.height.value;
  const uint32_t length = least(+tile.length.value, tiling.row.count - left);
  const uint32_t height = least(+tile.height.value, tiling.column.count - top);
  const int64_t dst_step = tiling.row.dst[0];
  const int64_t src_step = tiling.column.src[0];
  const Offsets base = tiling.outer(number);
  dst += base.dst + (left * dst_step);
  src += base.src + (top * src_step);

  for (uint32_t i = threadIdx.x; i < length; i += block_size) src_at[i] = tiling.row(left + i).src;
  // From the block's other end, so that other warps fill the second table meanwhile.
  for (uint32_t j = block_size - 1 - threadIdx.x; j < height; j += block_size) {
    dst_at[j] = tiling.column(top + j).dst;
  }
  __syncthreads();

  constexpr uint32_t per_thread = Tile::area / block_size;
  const uint32_t thread = threadIdx.x % block_size;  // tells the compiler its range
  Element held[per_thread];
#pragma unroll
  for (uint32_t k = 0; k < per_thread; ++k) {
    uint32_t i = thread + (k * block_size);
    const uint32_t j = tile.height.take_remainder(i);
    if (i < length && j < height) held[k] = src[src_at[i] + (j * src_step)];
  }
#pragma unroll
  for (uint32_t k = 0; k < per_thread; ++k) {
    uint32_t i = thread + (k * block_size);
    const uint32_t j = tile.height.take_remainder(i);
    if (i < length && j < height) buffer[(j * pitch) + i] = held[k];
  }
  __syncthreads();
#pragma unroll
  for (uint32_t k = 0; k < per_thread; ++k) {
    uint32_t j = thread + (k * block_size);
    const uint32_t i = tile.length.take_remainder(j);
    if (i < length && j < height) dst[dst_at[j] + (i * dst_step)] = buffer[(j * pitch) + i];
  }
}

template <class Element, int Rank, class Tile>
void launch_tiles(const abi::Plan& plan, Tile tile, cudaStream_t stream) {
  const uint32_t length = tile.length.value;
  const uint32_t height = tile.height.value;
  const Tiling<Rank> tiling = {Axes<Rank>(plan.row), Axes<Rank>(plan.column),
                               Axes<Rank>(plan.outer),
                               Divisor(pieces<int64_t>(plan.row.count, length)),
                               Divisor(pieces<int64_t>(plan.column.count, height))};
  const size_t shared = (pieces(length + height, 2U) * sizeof(Wide)) +
                        (height * pitch_of<Element>(length) * sizeof(Element));
  const uint32_t blocks = tiling.across.value * tiling.down.value * tiling.outer.count;
  transposed<Element, Rank, Tile><<<blocks, block_size, shared, stream>>>(
      static_cast<Element*>(plan.dst), static_cast<const Element*>(plan.src), tiling, tile);
}

// Rank - 1 is enough for any one group of axes, since `row` and `column` take one each.
template <class Element, int Rank>
void transposition(const abi::Plan& plan, cudaStream_t stream) {
  if (least(plan.row.count, plan.column.count) < 112) {
    launch_tiles<Element, Rank - 1>(plan, FittedTile<Element>(plan), stream);
  } else {
    launch_tiles<Element, Rank - 1>(plan, UsualTile<Element>(), stream);
  }
}

}  // namespace kokkos_jit::move::cuda
