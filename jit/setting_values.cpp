#include "jit/setting_values.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>

#include "support/text.hpp"

namespace kokkos_jit::jit::values {

Normalized one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  const std::string lower = lowercase(text);
  return std::ranges::find(choices, lower) != choices.end() ? Normalized(lower) : std::nullopt;
}

Normalized path(std::string_view text) {
  std::string expanded(text);
  const char* home = std::getenv("HOME");
  if (home != nullptr && (text == "~" || text.starts_with("~/"))) expanded.replace(0, 1, home);
  // Absolute, so that a later chdir does not move the cache.
  return std::filesystem::absolute(expanded).string();
}

Normalized path_list(std::string_view text) {
  std::vector<std::string> paths = split(text, ":");
  for (std::string& item : paths) item = path(item).value_or(item);
  return join(paths, ":");
}

Normalized program(std::string_view text) {
  return text.find('/') == std::string_view::npos ? Normalized(text) : path(text);
}

Normalized count(std::string_view text) {
  const int value = parse_number<int>(text).value_or(0);
  return value >= 1 && value <= 4096 ? Normalized(concat(value)) : std::nullopt;
}

Normalized byte_count(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit = lowercase(trim(text.substr(digits)));
  const size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit[0]);
  if (power == std::string_view::npos ||
      (unit.size() > 1 && !one_of(unit.substr(1), {"b", "i", "ib"})))
    return std::nullopt;
  const double bytes = parse_number<double>(text.substr(0, digits)).value_or(0) *
                       static_cast<double>(uint64_t{1} << (10 * power));
  return bytes >= 1 && bytes < 1e18 ? Normalized(concat(static_cast<uint64_t>(bytes)))
                                    : std::nullopt;
}

Normalized seconds(std::string_view text) {
  const double value = parse_number<double>(text).value_or(0);
  return value > 0 && value <= 1e6 ? Normalized(text) : std::nullopt;
}

Normalized flags(std::string_view text) { return words(text) ? Normalized(text) : std::nullopt; }

Normalized chips(std::string_view text) {
  std::vector<std::string> names = split(lowercase(text), ", ");
  std::erase(names, "native");
  const auto is_gpu = [](const std::string& name) { return name.starts_with("sm_"); };
  const auto gpus = std::ranges::count_if(names, is_gpu);
  if (gpus > 1 || std::ssize(names) - gpus > 1) return std::nullopt;
  for (const std::string& name : names) {
    if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.+") != std::string::npos) {
      return std::nullopt;
    }
  }
  return names.empty() ? "native" : join(names, ",");
}

std::optional<std::vector<std::string>> words(std::string_view text) {
  std::vector<std::string> found(1);
  char quote = '\0';
  for (const char letter : text) {
    if (letter == quote) {
      quote = '\0';
    } else if (quote == '\0' && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (quote == '\0' && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      found.emplace_back();
    } else {
      found.back() += letter;
    }
  }
  std::erase(found, "");
  return quote == '\0' ? std::optional(found) : std::nullopt;
}

}  // namespace kokkos_jit::jit::values
