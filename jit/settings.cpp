#include "jit/settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "jit/kernel_options.hpp"
#include "jit/setting_values.hpp"
#include "support/cores.hpp"
#include "support/fork_safe.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

std::string nothing() { return ""; }

std::string default_cache() {
  const char* xdg = std::getenv("XDG_CACHE_HOME");
  if (xdg != nullptr && *xdg == '/') return concat(xdg, "/kokkos-jit");
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? concat(home, "/.cache/kokkos-jit") : "";
}

constexpr Setting table[] = {
    {"CACHE_DIR", "The writable cache", "a folder", "kokkos-jit in the XDG cache folder",
     default_cache, values::path, false},
    {"CACHE_PATH", "Read-only layers under the writable cache",
     "folders and bundles, separated by colons", "none", nothing, values::path_list, false},
    {"CACHE_SIZE", "The size cap of the writable cache", "bytes, or a size such as 500M or 5G",
     "5G", [] { return concat(uint64_t{5} << 30); }, values::byte_count, false},
    {"RECORD", "A file to which each request is added, for `kokkos-jit precompile`", "a file",
     "none", nothing, values::path, false},
    {"MODE", "When to compile: ahead of need, only what a call waits for, or not at all",
     "background, lazy or never", "background", [] { return concat("background"); },
     [](std::string_view text) { return values::one_of(text, {"background", "lazy", "never"}); },
     false},
    {"JOBS", "Compilers at once on a node, for one user", "a whole number from 1 to 4096",
     "the job's cores, at most 16", [] { return concat(std::min<size_t>(job_cores().size(), 16)); },
     values::count, false},
    {"TIMEOUT", "Time limit of one compile", "seconds, above 0", "300",
     [] { return concat("300"); }, values::seconds, false},
    {"CXX", "The host compiler", "a program's name or path",
     "clang as a library, else the compiler that built Kokkos", nothing, values::program, true},
    {"FLAGS", "Extra compiler flags", "words, with balanced quotes around any that hold blanks",
     "none", nothing, values::flags, true},
    {"ARCH", "The chips to compile for",
     "native, a CPU such as x86-64-v3, a GPU such as sm_90, or a CPU and a GPU with a comma",
     "native", [] { return concat("native"); }, values::chips, false},
    {"OPT", "The optimisation of kernels, where `opt=` does not say",
     "a mode or passes, and options, with commas", "advanced", [] { return concat("advanced"); },
     [](std::string_view text) {
       KernelOptions().apply(text);
       return values::Normalized(text);
     },
     false},
    {"AUTOTUNE", "How many tile and team sizes to try on the program's own launches",
     "off, basic or aggressive", "off", [] { return concat("off"); },
     [](std::string_view text) { return values::one_of(text, {"off", "basic", "aggressive"}); },
     false},
    {"MEMORY_KINDS",
     "The kinds of memory that the MPI library accepts, where it cannot say so itself",
     "kinds such as system or cuda:device, with commas", "ask the library", nothing,
     [](std::string_view text) { return values::Normalized(lowercase(text)); }, false},
    {"LOG", "What is written to standard error", "off, warning, info or debug", "warning",
     [] { return concat("warning"); },
     [](std::string_view text) {
       return values::one_of(text, {"off", "warning", "info", "debug"});
     },
     false},
};

std::optional<size_t> position(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Setting::name);
  return found == std::end(table) ? std::nullopt : std::optional<size_t>(found - table);
}

std::string unknown_setting(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Setting& setting : table) names.push_back(setting.name);
  return concat(setting_prefix, name, " is not a setting; did you mean ", setting_prefix,
                closest(name, names), '?');
}

size_t index_of(std::string_view name) {
  if (const auto index = position(name)) return *index;
  throw std::invalid_argument(unknown_setting(name));
}

void warn_about_unknown_variables() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with(setting_prefix)) continue;
    const auto name = text.substr(0, text.find('=')).substr(setting_prefix.size());
    if (!position(name)) log::warning(std::string(name), unknown_setting(name));
  }
}

void apply_log_level(const Settings& values) {
  const std::string& level = values["LOG"].text;
  log::set_level(level == "off"     ? log::Level::off
                 : level == "info"  ? log::Level::info
                 : level == "debug" ? log::Level::debug
                                    : log::Level::warning);
}

std::string chip(const Settings& values, bool gpu) {
  for (const std::string& name : split(values["ARCH"].text, ",")) {
    if (name != "native" && name.starts_with("sm_") == gpu) return name;
  }
  return "";
}

struct Current {
  std::shared_ptr<const Settings> values;

  const Settings& get() {
    if (!values) {
      values = std::make_shared<const Settings>(Settings::from_environment());
      apply_log_level(*values);
      warn_about_unknown_variables();
    }
    return *values;
  }
};

}  // namespace

std::span<const Setting> setting_table() { return table; }

Settings::Settings() {
  for (const Setting& setting : table) values_.push_back({setting.default_value(), "default"});
}

Settings Settings::from_environment() {
  Settings values;
  for (const Setting& setting : table) {
    const char* text = std::getenv(concat(setting_prefix, setting.name).c_str());
    if (text != nullptr) values.set(setting.name, text, "environment");
  }
  return values;
}

Settings Settings::decode(const cache::Fields& fields) {
  Settings values;
  for (const auto& [name, text] : fields) values.set(name, text, "parent");
  return values;
}

cache::Fields Settings::encode() const {
  cache::Fields fields;
  for (const Setting& setting : table) {
    const Value& value = (*this)[setting.name];
    if (value.origin != "default") fields.add(std::string(setting.name), value.text);
  }
  return fields;
}

const Settings::Value& Settings::operator[](std::string_view name) const {
  return values_[index_of(name)];
}

void Settings::set(std::string_view name, std::string_view text, std::string origin) {
  const size_t index = index_of(name);
  const Setting& setting = table[index];
  text = trim(without_byte_order_mark(text));
  if (text.empty()) {
    values_[index] = {setting.default_value(), "default"};
  } else if (auto normalized = setting.normalize(text)) {
    values_[index] = {std::move(*normalized), std::move(origin)};
  } else {
    throw std::invalid_argument(
        concat(setting_prefix, name, " is '", text, "', but it accepts ", setting.accepts));
  }
}

Mode Settings::mode() const {
  const std::string& text = (*this)["MODE"].text;
  return text == "never" ? Mode::never : text == "lazy" ? Mode::lazy : Mode::background;
}

Autotune Settings::autotune() const {
  const std::string& text = (*this)["AUTOTUNE"].text;
  return text == "off" ? Autotune::off : text == "basic" ? Autotune::basic : Autotune::aggressive;
}

int Settings::jobs() const { return std::stoi((*this)["JOBS"].text); }

std::chrono::milliseconds Settings::timeout() const {
  const double seconds = parse_number<double>((*this)["TIMEOUT"].text).value_or(0);
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

std::vector<std::string> Settings::flags() const {
  return values::words((*this)["FLAGS"].text).value_or(std::vector<std::string>());
}

std::string Settings::cpu() const { return chip(*this, false); }
std::string Settings::gpu() const { return chip(*this, true); }

cache::StoreOptions Settings::store() const {
  const Value& folder = (*this)["CACHE_DIR"];
  using Trust = cache::Folder::Trust;
  return {folder.text, folder.origin == "default" ? Trust::if_owned : Trust::chosen,
          split((*this)["CACHE_PATH"].text, ":"), std::stoull((*this)["CACHE_SIZE"].text)};
}

std::shared_ptr<const Settings> settings() {
  const auto current = lock_global<Current>();
  current->get();
  return current->values;
}

void configure(std::string_view name, std::string_view text) {
  const auto current = lock_global<Current>();
  Settings changed = current->get();
  changed.set(name, text, "kokkos.config");
  apply_log_level(changed);
  current->values = std::make_shared<const Settings>(std::move(changed));
}

}  // namespace kokkos_jit::jit
