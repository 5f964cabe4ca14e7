#include "jit/kernel_options.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

using Options = KernelOptions;

struct Pass {
  std::string_view name;
  bool Options::* flag;
};

constexpr Pass passes[] = {{"reorder", &Options::reorder}, {"blocking", &Options::blocking},
                           {"simd", &Options::simd},       {"noalias", &Options::noalias},
                           {"narrow", &Options::narrow},   {"specialize", &Options::specialize}};

std::optional<bool> truth_of(const std::string& text) {
  const std::string lower = lowercase(text);
  if (lower == "true" || lower == "on" || lower == "yes" || lower == "1") return true;
  if (lower == "false" || lower == "off" || lower == "no" || lower == "none" || lower == "0")
    return false;
  return std::nullopt;
}

template <class Number>
bool read_number(Number& into, const std::string& text, int least, int most) {
  const int number = parse_number<int>(text).value_or(least - 1);
  if (number >= least && number <= most) into = number;
  return number >= least && number <= most;
}

template <bool Options::* Flag>
bool read_flag(Options& options, const std::string& text) {
  options.*Flag = truth_of(text).value_or(false);
  return truth_of(text).has_value();
}

template <bool Options::* Flag>
std::string show_flag(const Options& options) {
  return options.*Flag ? "on" : "off";
}

template <class Enum, size_t Count>
bool read_choice(Enum& into, const std::string& text, const std::string_view (&names)[Count]) {
  const auto* found = truth_of(text) == false ? names : std::ranges::find(names, lowercase(text));
  if (found != std::end(names)) into = static_cast<Enum>(found - names);
  return found != std::end(names);
}

bool read_tile(Options& options, const std::string& text) {
  options.tile.clear();
  if (const auto truth = truth_of(text); truth && text != "1" && text != "0") {
    if (*truth) options.tile = {32, 4, 4};
    return true;
  }
  for (const std::string& side : split(lowercase(text), "x+")) {
    if (!read_number(options.tile.emplace_back(), side, 1, 1 << 20)) return false;
  }
  return !options.tile.empty() && options.tile.size() <= 8;
}

bool read_fit(Options& options, const std::string& text) {
  options.gpu_fit =
      truth_of(text) == false && text != "0" ? std::vector<std::string>() : split(text, "+");
  if (lowercase(text) == "all" || lowercase(text) == "true") options.gpu_fit.reset();
  return true;
}

constexpr std::string_view index_modes[] = {"auto", "int32", "int64"};
constexpr std::string_view check_levels[] = {"off", "basic", "max"};
constexpr std::string_view fusings[] = {"off", "on", "auto"};
constexpr std::string_view header_kinds[] = {"auto", "full"};

struct Option {
  std::string_view name;
  std::string_view accepts;
  bool (*read)(Options&, const std::string&);
  std::string (*show)(const Options&);
};

constexpr Option option_rows[] = {
    {"par-tile", "on, off, or up to 8 sizes from 1 to 1048576, such as 32x4x4", read_tile,
     [](const Options& o) { return o.tile.empty() ? "off" : join(o.tile, "x"); }},
    {"blocklevels", "0, 1 or 2",
     [](Options& o, const std::string& text) { return read_number(o.blocklevels, text, 0, 2); },
     [](const Options& o) { return concat(o.block_levels()); }},
    {"linearize", "on or off", read_flag<&Options::linearize>, show_flag<&Options::linearize>},
    {"index-mode", "auto, int32 or int64",
     [](Options& o, const std::string& text) {
       return read_choice(o.index_mode, text, index_modes);
     },
     [](const Options& o) { return concat(index_modes[static_cast<int>(o.index_mode)]); }},
    {"errctl", "off, basic or max",
     [](Options& o, const std::string& text) { return read_choice(o.errctl, text, check_levels); },
     [](const Options& o) { return concat(check_levels[static_cast<int>(o.errctl)]); }},
    {"gpu-fit", "all, none, or arguments' names or positions", read_fit,
     [](const Options& o) {
       return !o.gpu_fit ? "all" : o.gpu_fit->empty() ? "none" : join(*o.gpu_fit, "+");
     }},
    {"gpu-halo", "0 to 1024",
     [](Options& o, const std::string& text) { return read_number(o.gpu_halo, text, 0, 1024); },
     [](const Options& o) { return concat(o.gpu_halo); }},
    {"gpu-slab", "1 to 65536 (MiB)",
     [](Options& o, const std::string& text) {
       return read_number(o.gpu_slab_mib, text, 1, 65536);
     },
     [](const Options& o) { return concat(o.gpu_slab_mib); }},
    {"fast-math", "on or off", read_flag<&Options::fast_math>, show_flag<&Options::fast_math>},
    {"fma", "auto, on or off",
     [](Options& o, const std::string& text) {
       return read_choice(o.fma, truth_of(text) == true ? "on" : text, fusings);
     },
     [](const Options& o) { return concat(fusings[static_cast<int>(o.fma)]); }},
    {"jam", "on or off", read_flag<&Options::jam>, show_flag<&Options::jam>},
    {"headers", "auto or full",
     [](Options& o, const std::string& text) { return read_choice(o.headers, text, header_kinds); },
     [](const Options& o) { return concat(header_kinds[static_cast<int>(o.headers)]); }},
};

template <class Rows>
std::string names_of(const Rows& rows) {
  std::vector<std::string_view> names;
  for (const auto& row : rows) names.push_back(row.name);
  return join(names, ", ");
}

// "(32, 4, 4)" is one value, so its commas must not end the option.
std::string with_lists_joined(std::string_view text) {
  std::string joined;
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (letter != '(' && letter != ')') joined += letter == ',' && depth > 0 ? '+' : letter;
  }
  return joined;
}

void set_option(Options& options, const std::string& name, const std::string& value) {
  const auto* option = std::ranges::find(option_rows, name, &Option::name);
  if (option == std::end(option_rows)) {
    throw std::invalid_argument(concat("'", name,
                                       "' is not an option of opt= or KOKKOS_JIT_OPT; there are ",
                                       names_of(option_rows)));
  }
  if (!option->read(options, value)) {
    throw std::invalid_argument(concat(
        name, " is '", value, "' in opt= or KOKKOS_JIT_OPT, but it accepts ", option->accepts));
  }
}

void add_mode_or_pass(Options& options, const std::string& name) {
  if (name == "noop") {
    options.debug = true;
  } else if (name == "advanced" || name == "advanced-fsg") {
    for (const Pass& pass : passes) options.*pass.flag = true;
    options.blocking = name == "advanced";
  } else if (const auto* pass = std::ranges::find(passes, name, &Pass::name);
             pass != std::end(passes)) {
    options.*pass->flag = true;
  } else {
    throw std::invalid_argument(
        concat("'", name,
               "' is not a mode or pass of opt= or KOKKOS_JIT_OPT; the modes are noop, advanced, "
               "advanced-fsg, and the passes ",
               names_of(passes)));
  }
}

}  // namespace

void KernelOptions::apply(std::string_view text) {
  bool replaced = false;
  for (const std::string& word : split(with_lists_joined(text), ",;")) {
    const size_t equals = word.find('=');
    const std::string name = replace_all(lowercase(trim(word.substr(0, equals))), "_", "-");
    if (equals != std::string::npos) {
      set_option(*this, name, std::string(trim(word.substr(equals + 1))));
      continue;
    }
    if (!std::exchange(replaced, true)) {
      debug = false;
      for (const Pass& pass : passes) this->*pass.flag = false;
    }
    add_mode_or_pass(*this, name);
  }
}

std::string KernelOptions::text() const {
  std::vector<std::string> words;
  if (debug) words.emplace_back("noop");
  for (const Pass& pass : passes) {
    if (this->*pass.flag) words.emplace_back(pass.name);
  }
  for (const Option& option : option_rows)
    words.push_back(concat(option.name, '=', option.show(*this)));
  return join(words, ", ");
}

}  // namespace kokkos_jit::jit
