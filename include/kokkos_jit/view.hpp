// Real Kokkos Views to and from the descriptors that cross the boundary.
#pragma once

// clang-format off
#include <kokkos_jit/compat.hpp>
#include <kokkos_jit/wanted.hpp>
// clang-format on

namespace kokkos_jit {

// Holds no share in the memory.
template <AnyView View>
KOKKOS_FORCEINLINE_FUNCTION View view_over(typename View::value_type* data, int rank,
                                           const int64_t* extents, const int64_t* strides) {
  typename View::array_layout layout;
  for (int k = 0; k < max_rank; ++k) {
    layout.dimension[k] = k < rank ? extents[k] : KOKKOS_INVALID_INDEX;
    if constexpr (layout_of<typename View::array_layout> == Layout::stride) {
      layout.stride[k] = k < rank ? strides[k] : 0;
    }
  }
  return View(data, layout);
}

// Shares the reference count, so that C++ may keep it. `accepts` must have agreed.
template <AnyView View>
View to_kokkos(const abi::View& given) {
  View view = view_over<View>(static_cast<typename View::value_type*>(given.data), given.type.rank,
                              given.extents, given.strides);
  if constexpr (!View::traits::memory_traits::is_unmanaged) compat::share(view, given.record);
  return view;
}

// The record is borrowed from `view`.
template <AnyView View>
abi::View describe(const View& view) {
  const abi::Wanted wanted = wanted_by<View>();
  abi::View described = {const_cast<typename View::non_const_value_type*>(view.data()),
                         {},
                         {},
                         compat::record_of(view),
                         wanted.type,
                         wanted.type.space,
                         !wanted.writes};
  if constexpr (DynamicView<View>) described.type.rank = static_cast<uint8_t>(view.rank());
  if constexpr (DynamicView<View> || wanted_by<View>().type.rank > 0) {
    for (int k = 0; k < described.type.rank; ++k) {
      described.extents[k] = static_cast<int64_t>(view.extent(k));
      described.strides[k] = compat::stride_of(view, k);
    }
  }
  return described;
}

}  // namespace kokkos_jit
