// What people type for a setting, turned into its one spelling; nullopt for a value to refuse.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kokkos_jit::jit::values {

using Normalized = std::optional<std::string>;

Normalized one_of(std::string_view text, std::initializer_list<std::string_view> choices);
Normalized path(std::string_view text);
Normalized path_list(std::string_view text);
Normalized program(std::string_view text);
Normalized count(std::string_view text);
Normalized byte_count(std::string_view text);
Normalized seconds(std::string_view text);
Normalized flags(std::string_view text);
Normalized chips(std::string_view text);

// Splits at blanks outside quotes. Nothing is expanded.
std::optional<std::vector<std::string>> words(std::string_view text);

}  // namespace kokkos_jit::jit::values
