// Whether an array can be seen as a given C++ View without a copy.
#pragma once

#include <kokkos_jit/kernel_abi.hpp>

namespace kokkos_jit {

// Whether the strides are those of `layout`, where they matter. LayoutStride fits all.
inline bool has_layout(const abi::View& view, Layout layout) {
  if (layout == Layout::stride) return true;
  bool fits = true;
  int64_t step = 1;
  for (int n = 0; n < view.type.rank; ++n) {
    const int k = layout == Layout::left ? n : view.type.rank - 1 - n;
    fits = fits && (view.extents[k] == 1 || view.strides[k] == step);
    step *= view.extents[k];
  }
  return fits || step == 0;
}

inline bool has_negative_stride(const abi::View& view) {
  for (int k = 0; k < view.type.rank; ++k) {
    if (view.strides[k] < 0 && view.extents[k] > 1) return true;
  }
  return false;
}

// Managed and pinned memory serve both sides.
inline bool can_stand_for(Space given, Space wanted) {
  const bool shared = given == Space::cuda_managed || given == Space::cuda_pinned;
  return given == wanted || (shared && (wanted == Space::host || wanted == Space::cuda));
}

inline bool accepts(const abi::Wanted& wanted, const abi::View& view) {
  const abi::ViewType& type = wanted.type;
  if (type.dtype != view.type.dtype || (wanted.writes && view.read_only)) return false;
  if (type.dynamic ? view.type.rank == max_rank : type.rank != view.type.rank) return false;
  if (type.trait == Trait::aligned && reinterpret_cast<uintptr_t>(view.data) % 64 != 0)
    return false;
  for (int k = 0; k < view.type.rank; ++k) {
    if (wanted.extents[k] != 0 && wanted.extents[k] != view.extents[k]) return false;
  }
  return has_layout(view, type.layout) &&
         (wanted.any_space || can_stand_for(view.residence, type.space));
}

}  // namespace kokkos_jit
