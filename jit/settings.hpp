// The KOKKOS_JIT_* settings. The table in settings.cpp is the only list of them: the parser,
// `kokkos.config`, `kokkos-jit info` and the manual all read it.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cache/fields.hpp"
#include "cache/store.hpp"

namespace kokkos_jit::jit {

inline constexpr std::string_view setting_prefix = "KOKKOS_JIT_";

struct Setting {
  std::string_view name;
  std::string_view help;
  std::string_view accepts;
  std::string_view default_help;
  std::string (*default_value)();
  // The one spelling of a valid value.
  std::optional<std::string> (*normalize)(std::string_view);
  bool in_key;
};

std::span<const Setting> setting_table();

enum class Mode { background, lazy, never };
enum class Autotune { off, basic, aggressive };

// One value of every setting. A request keeps the values that it was made under.
class Settings {
 public:
  struct Value {
    std::string text;
    std::string origin;  // "default", "environment" or "kokkos.config"
  };

  static Settings from_environment();
  static Settings decode(const cache::Fields& fields);
  cache::Fields encode() const;

  const Value& operator[](std::string_view name) const;
  // Blank text restores the default. Throws std::invalid_argument and changes nothing.
  void set(std::string_view name, std::string_view text, std::string origin);

  Mode mode() const;
  Autotune autotune() const;
  int jobs() const;
  std::chrono::milliseconds timeout() const;
  std::vector<std::string> flags() const;
  std::string cpu() const;  // empty for this machine's
  std::string gpu() const;  // likewise
  cache::StoreOptions store() const;

 private:
  Settings();

  std::vector<Value> values_;
};

// The process's settings, read from the environment at the first call.
std::shared_ptr<const Settings> settings();
void configure(std::string_view name, std::string_view text);

}  // namespace kokkos_jit::jit
