// Flat index -> offsets on a GPU, which has no fast integer division.
#pragma once

#include <kokkos_jit/move/word.hpp>

namespace kokkos_jit::move::cuda {

inline constexpr uint32_t block_size = 256;

// Divides numbers under 2^31 with a multiplication (Granlund and Montgomery).
struct Divisor {
  Divisor() = default;
  explicit Divisor(int64_t by) : value(static_cast<uint32_t>(by)) {
    while ((uint64_t{1} << shift) < value) ++shift;
    magic = static_cast<uint32_t>(((((uint64_t{1} << shift) - value) << 32) / value) + 1);
  }

  __device__ uint32_t quotient(uint32_t n) const { return (__umulhi(n, magic) + n) >> shift; }
  // Leaves the quotient in `n`.
  __device__ uint32_t take_remainder(uint32_t& n) const {
    const uint32_t whole = n;
    n = quotient(whole);
    return whole - (n * value);
  }

  uint32_t value = 1;
  uint32_t magic = 1;
  uint32_t shift = 0;
};

struct Offsets {
  int64_t dst = 0;
  int64_t src = 0;
};

template <int Rank>
struct Axes {
  Axes() = default;
  explicit Axes(const abi::Axes& axes) { append(axes); }

  void append(const abi::Axes& axes) {
    for (int k = 0; k < axes.rank; ++k, ++rank) {
      extents[rank] = Divisor(axes.extents[k]);
      dst[rank] = axes.dst[k];
      src[rank] = axes.src[k];
    }
    count *= static_cast<uint32_t>(axes.count);
  }

  __device__ Offsets operator()(uint32_t index) const {
    Offsets offsets;
#pragma unroll
    for (int k = 0; k < Rank; ++k) {
      const bool last = k + 1 == Rank || k + 1 >= rank;
      const uint32_t at = last ? index : extents[k].take_remainder(index);
      offsets.dst += at * dst[k];
      offsets.src += at * src[k];
      if (last) break;
    }
    return offsets;
  }

  int rank = 0;
  uint32_t count = 1;
  Divisor extents[Rank];
  int64_t dst[Rank] = {};
  int64_t src[Rank] = {};
};

}  // namespace kokkos_jit::move::cuda
