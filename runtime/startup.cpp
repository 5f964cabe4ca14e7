#include "runtime/startup.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "jit/setting_values.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

using jit::values::Normalized;

Normalized truth(std::string_view text) {
  if (jit::values::one_of(text, {"1", "true", "yes"})) return "1";
  if (jit::values::one_of(text, {"0", "false", "no"})) return "0";
  return std::nullopt;
}

Normalized index(std::string_view text) {
  return parse_number<int>(text).value_or(-1) >= 0 ? Normalized(text) : std::nullopt;
}

Normalized anything(std::string_view text) { return std::string(text); }

struct Option {
  std::string_view name;
  const char* variable;
  std::string_view accepts;
  Normalized (*normalize)(std::string_view);
};

constexpr std::string_view flag_prefix = "--kokkos-";
constexpr std::string_view yes_or_no = "true, yes, 1, false, no or 0";

constexpr Option option_table[] = {
    {"num-threads", "KOKKOS_NUM_THREADS", "a whole number from 1 to 4096", jit::values::count},
    {"device-id", "KOKKOS_DEVICE_ID", "a whole number from 0", index},
    {"map-device-id-by", "KOKKOS_MAP_DEVICE_ID_BY", "mpi_rank or random",
     [](std::string_view text) { return jit::values::one_of(text, {"mpi_rank", "random"}); }},
    {"disable-warnings", "KOKKOS_DISABLE_WARNINGS", yes_or_no, truth},
    {"print-configuration", "KOKKOS_PRINT_CONFIGURATION", yes_or_no, truth},
    {"tune-internals", "KOKKOS_TUNE_INTERNALS", yes_or_no, truth},
    {"tools-libs", "KOKKOS_PROFILE_LIBRARY", "a tool library", anything},
    {"tools-libs", "KOKKOS_TOOLS_LIBS", "a tool library", anything},
    {"tools-args", "KOKKOS_TOOLS_ARGS", "the tool's arguments", anything},
};

std::string checked(const Option& option, std::string_view source, std::string_view text) {
  if (Normalized value = option.normalize(text); value && !value->empty()) return *value;
  throw std::invalid_argument(concat(source, " is '", text, "', but it accepts ", option.accepts));
}

std::string_view variable(const char* name) {
  const char* text = std::getenv(name);
  return trim(without_byte_order_mark(text != nullptr ? text : ""));
}

}  // namespace

Startup::Startup(const std::vector<std::string>& command_line) {
  for (const Option& option : option_table) {
    const std::string_view text = variable(option.variable);
    if (!text.empty()) options_[std::string(option.name)] = checked(option, option.variable, text);
  }
  // OpenMP reads this itself, ignores what is no number, and crashes on a large one.
  for (const std::string& count : split(variable("OMP_NUM_THREADS"), ",")) {
    if (parse_number<int64_t>(count).value_or(0) >= 1)
      checked(option_table[0], "OMP_NUM_THREADS", count);
  }
  if (!command_line.empty() && !command_line[0].empty()) program_ = command_line[0];
  for (const std::string& word : command_line) {
    if (word.starts_with(flag_prefix)) read_flag(word);
  }
  if (const auto libraries = option("tools-libs")) {
    const std::string first = libraries->substr(0, libraries->find(';'));
    if (dlopen(first.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr) {
      throw std::invalid_argument(
          concat("the tool library of KOKKOS_TOOLS_LIBS cannot be loaded: ", dlerror()));
    }
  }
}

void Startup::read_flag(const std::string& word) {
  const size_t equals = word.find('=');
  const std::string flag = word.substr(0, equals);
  const std::string name = flag.substr(flag_prefix.size());
  const auto* option = std::ranges::find(option_table, name, &Option::name);
  if (name == "help") {
    wants_help_ = true;
  } else if (name == "tools-help") {
    wants_tool_help_ = true;
  } else if (option == std::end(option_table)) {
    log::warning(flag, concat("ignoring ", flag, "; --kokkos-help lists the flags"));
  } else if (equals == std::string::npos) {
    options_[name] = checked(*option, flag, option->normalize == truth ? "1" : "");
  } else {
    options_[name] = checked(*option, flag, trim(std::string_view(word).substr(equals + 1)));
  }
}

std::optional<std::string> Startup::option(const std::string& name) const {
  const auto found = options_.find(name);
  return found == options_.end() ? std::nullopt : std::optional(found->second);
}

std::string Startup::help() {
  std::string text = "Kokkos's flags, each with its variable:\n";
  for (const Option& option : option_table) {
    text +=
        concat("  ", flag_prefix, option.name, "=, ", option.variable, ": ", option.accepts, '\n');
  }
  return text + "  --kokkos-tools-help: the tool library's own help\n";
}

void Startup::check_devices(int count) const {
  int visible = count;
  if (const char* list = std::getenv("KOKKOS_VISIBLE_DEVICES")) {
    const std::vector<std::string> ids = split(list, ",");
    const auto exists = [&](const std::string& id) { return index(id) && std::stoi(id) < count; };
    if (ids.empty() || !std::ranges::all_of(ids, exists)) {
      throw std::invalid_argument(concat("KOKKOS_VISIBLE_DEVICES is '", list,
                                         "', but the GPUs are numbered 0 to ", count - 1));
    }
    visible = static_cast<int>(ids.size());
  }
  const int id = std::stoi(option("device-id").value_or("0"));
  if (id >= visible) {
    throw std::invalid_argument(
        concat("the device id is ", id, ", but the GPUs are numbered 0 to ", visible - 1));
  }
}

StartupEnvironment::StartupEnvironment() {
  for (const Option& option : option_table) replace(option.variable, nullptr);
  // Kokkos prints a page of advice if this is unset. "false" is what OpenMP does anyway.
  if (std::getenv("OMP_PROC_BIND") == nullptr) replace("OMP_PROC_BIND", "false");
}

void StartupEnvironment::replace(const char* name, const char* value) {
  const char* old = std::getenv(name);
  saved_[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
  value != nullptr ? setenv(name, value, 1) : unsetenv(name);
}

StartupEnvironment::~StartupEnvironment() {
  for (const auto& [name, old] : saved_) {
    old ? setenv(name.c_str(), old->c_str(), 1) : unsetenv(name.c_str());
  }
}

}  // namespace kokkos_jit
