// GPU copies and fills whose source and destination run the same way.
#pragma once

#include <kokkos_jit/move/cuda_axes.cuh>

namespace kokkos_jit::move::cuda {

// Enough loads in flight to cover the memory's latency.
template <class Element>
inline constexpr uint32_t batch = sizeof(Element) < 8 ? 8 : 4;

// A null `src` stands for `value` everywhere.
template <class To, class From, int Rank>
__global__ void __launch_bounds__(block_size)
    elementwise(To* __restrict__ dst, const From* __restrict__ src, From value, Axes<Rank> axes) {
  const uint32_t first = (blockIdx.x * block_size * batch<From>)+threadIdx.x;
  From held[batch<From>];
  int64_t dst_at[batch<From>];
#pragma unroll
  for (uint32_t k = 0; k < batch<From>; ++k) {
    const Offsets at = axes(least(first + (k * block_size), axes.count - 1));
    dst_at[k] = at.dst;
    held[k] = src != nullptr ? src[at.src] : value;
  }
#pragma unroll
  for (uint32_t k = 0; k < batch<From>; ++k) {
    if (first + (k * block_size) < axes.count) dst[dst_at[k]] = static_cast<To>(held[k]);
  }
}

template <class To, class From, int Rank>
void launch_elementwise(const abi::Plan& plan, cudaStream_t stream) {
  Axes<Rank> axes(plan.row);
  axes.append(plan.column);
  const auto* src = static_cast<const From*>(plan.src);
  elementwise<To, From, Rank>
      <<<pieces(axes.count, block_size * batch<From>), block_size, 0, stream>>>(
          static_cast<To*>(plan.dst), plan.fills ? nullptr : src, plan.fills ? *src : From(), axes);
}

// Whether every row is contiguous and starts on a multiple of `group` elements.
template <class Element>
bool rows_are_aligned(const abi::Plan& plan, int64_t group) {
  if (plan.row.dst[0] != 1 || (!plan.fills && plan.row.src[0] != 1)) return false;
  auto bits = reinterpret_cast<uintptr_t>(plan.dst);
  if (!plan.fills) bits |= reinterpret_cast<uintptr_t>(plan.src);
  for (int k = 0; k < plan.column.rank; ++k) {
    bits |= (plan.column.dst[k] | plan.column.src[k]) * sizeof(Element);
  }
  return bits % (group * sizeof(Element)) == 0;
}

// Moves the bulk of aligned rows 16 bytes at a time, and leaves their tails in `plan`.
template <class Element, int Rank>
void launch_wide(abi::Plan& plan, cudaStream_t stream) {
  constexpr int64_t group = sizeof(Wide) / sizeof(Element);
  if (plan.row.count < group || !rows_are_aligned<Element>(plan, group)) return;
  abi::Plan wide = plan;
  wide.row.count = wide.row.extents[0] = plan.row.count / group;
  for (int k = 0; k < wide.column.rank; ++k) {
    wide.column.dst[k] /= group;
    wide.column.src[k] /= group;
  }
  Wide pattern;
  if (plan.fills) {
    for (int64_t i = 0; i < group; ++i) {
      memcpy(reinterpret_cast<Element*>(&pattern) + i, plan.src, sizeof(Element));
    }
    wide.src = &pattern;
  }
  launch_elementwise<Wide, Wide, Rank>(wide, stream);

  const int64_t done = wide.row.count * group;
  plan.dst = static_cast<Element*>(plan.dst) + done;
  plan.src = static_cast<const Element*>(plan.src) + (done * plan.row.src[0]);
  plan.row.count = plan.row.extents[0] = plan.row.count - done;
}

template <class To, class From, int Rank>
void lines(abi::Plan plan, cudaStream_t stream) {
  if constexpr (is_plain_copy<To, From>) launch_wide<To, Rank>(plan, stream);
  if (plan.row.count != 0) launch_elementwise<To, From, Rank>(plan, stream);
}

}  // namespace kokkos_jit::move::cuda
