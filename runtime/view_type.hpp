// The names of a View type.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/view.hpp"

namespace kokkos_jit {

// A number below `view_type_count`, for tables.
inline constexpr size_t view_type_count = dtype_rows.size() * space_rows.size() *
                                          layout_rows.size() * trait_rows.size() * (max_rank + 1) *
                                          2;

constexpr size_t number_of(ViewType type) {
  auto number = static_cast<size_t>(type.space);
  number = (number * trait_rows.size()) + static_cast<size_t>(type.trait);
  number = (number * 2) + (type.dynamic ? 1 : 0);
  number = (number * dtype_rows.size()) + static_cast<size_t>(type.dtype);
  number = (number * layout_rows.size()) + static_cast<size_t>(type.layout);
  return (number * (max_rank + 1)) + type.rank;
}

// KokkosView_float64_HostSpace_LayoutRight_2
std::string class_name(ViewType type);
std::optional<ViewType> parse_class_name(std::string_view name);
// KokkosView<float64**, LayoutRight, HostSpace>
std::string default_label(ViewType type);
std::optional<ViewType> parse_label(const std::string& label);
// Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace, ...>
std::string cpp_name(ViewType type);
// The inverse of that, for a name without blanks.
std::optional<ViewType> parse_cpp_name(const std::string& name);
// "wanted Kokkos::View<...>, but got ..."
std::string mismatch(const abi::Wanted& wanted, const View& given);

}  // namespace kokkos_jit
