#include "runtime/kernel/diagnostics.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "jit/installation.hpp"
#include "runtime/kernel/function.hpp"
#include "runtime/kernel/rewording.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

struct Mention {
  std::string file;
  int line;
  size_t end;  // of the place in the text
};

// GCC and clang start a line with "file:12:3:". nvcc starts one with "file(12):", or has "at line
// 12 of file" in it.
std::optional<Mention> place_in(const std::string& text) {
  constexpr std::string_view digits = "0123456789";
  if (const size_t at = text.rfind("at line "); at != std::string::npos) {
    const size_t of = text.find(" of ", at);
    const auto line = parse_number<int>(text.substr(at + 8, of - at - 8));
    if (line && of != std::string::npos) return Mention{text.substr(of + 4), *line, 0};
  }
  for (size_t open = text.find_first_of(":("); open != std::string::npos;
       open = text.find_first_of(":(", open + 1)) {
    const size_t close = text.find_first_not_of(digits, open + 1);
    const auto line = parse_number<int>(text.substr(open + 1, close - open - 1));
    if (line && close != std::string::npos && text[close] == (text[open] == ':' ? ':' : ')')) {
      return Mention{text.substr(0, open), *line, text.find_first_not_of("0123456789:) ", close)};
    }
  }
  return std::nullopt;
}

bool is_users(const std::string& file, const Source& source) {
  const auto under = [&](const std::string& folder) { return file.starts_with(folder + '/'); };
  if (under(jit::package_folder()) || under(jit::installed(jit::build.kokkos_include)))
    return false;
  return file == source.shown_name() || std::ranges::any_of(source.include_dirs, under) ||
         (file.starts_with('/') && !under("/usr") && file.find("/c++/") == std::string::npos);
}

bool is_error(const std::string& text) {
  return text.find("error: ") != std::string::npos || text.find(": error #") != std::string::npos ||
         text.find("undefined reference") != std::string::npos ||
         text.find("cannot find -l") != std::string::npos;
}

std::string without_place(const std::string& text) {
  const auto place = place_in(text);
  return text.substr(place ? std::min(place->end, text.size()) : 0);
}

std::string line_of(const std::string& text, int number) {
  size_t begin = 0;
  for (; number > 1 && begin != std::string::npos; --number) {
    begin = text.find('\n', begin);
    if (begin != std::string::npos) ++begin;
  }
  return begin == std::string::npos
             ? ""
             : std::string(trim(text.substr(begin, text.find('\n', begin) - begin)));
}

std::string summary(const Diagnosis& found, const std::string& call) {
  std::string text = found.line != 0 ? concat(found.file, ':', found.line) : found.file;
  text += ": " + found.message;
  if (!found.excerpt.empty()) text += "\n    " + found.excerpt;
  if (!call.empty()) text += "\nin the call " + call;
  return text;
}

// False for a user's own alias of a number, which is left to the compiler.
bool is_number(const std::string& type) {
  constexpr std::string_view words[] = {"const",   "&",       "signed",   "unsigned", "bool",
                                        "char",    "short",   "int",      "long",     "float",
                                        "double",  "size_t",  "int8_t",   "int16_t",  "int32_t",
                                        "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"};
  return std::ranges::all_of(
      split(replace_all(type, "std::", ""), " "),
      [&](const std::string& word) { return std::ranges::count(words, word) != 0; });
}

// What the argument is, if a parameter of that type can never take it; otherwise empty.
std::string_view misfit(ArgumentType::Kind kind, const std::string& type) {
  using Kind = ArgumentType::Kind;
  if (kind == Kind::view) return is_number(type) || type.ends_with('*') ? "an array" : "";
  if (kind == Kind::text)
    return is_number(type) && type.find("bool") == std::string::npos ? "a str" : "";
  const bool is_view = type.starts_with("Kokkos::View<") || type.starts_with("const Kokkos::View<");
  return kind == Kind::number && is_view && (type.ends_with('>') || type.ends_with("> &"))
             ? "a number"
             : "";
}

std::string declaration_of(const Overload& overload) {
  std::vector<std::string> parameters;
  parameters.reserve(overload.parameters.size());
  for (const Parameter& parameter : overload.parameters)
    parameters.push_back(concat(parameter.type, ' ', parameter.name));
  return concat(overload.name, '(', join(parameters, ", "), ')');
}

std::vector<std::string> users_warnings(const jit::Shim& shim, const Source& source) {
  std::vector<std::string> found;
  for (const std::string& stored : shim.details().all("warning")) {
    std::string text = jit::resolve_all(shim.order().places(), stored);
    if (const auto place = place_in(text); place && is_users(place->file, source))
      found.push_back(std::move(text));
  }
  return found;
}

bool is_about_conversion(const std::string& warning) { return warning.ends_with("-conversion]"); }

}  // namespace

std::vector<std::string> warnings_of(const jit::Shim& shim, const Source& source) {
  std::vector<std::string> found;
  for (const std::string& text : users_warnings(shim, source)) {
    const auto place = place_in(text);
    const std::string message = without_place(text);
    if (place && !is_about_conversion(text))
      found.push_back(concat(place->file, ':', place->line, message.substr(message.find(':'))));
  }
  return found;
}

// A type that the user declared is shown under its own name, such as `int64_t`. The accumulator's
// was deduced, and so is shown as `long`.
void check_accumulator(const jit::Shim& shim, const Function& function,
                       const Signature& signature) {
  for (const std::string& text : users_warnings(shim, function.source())) {
    const auto place = place_in(text);
    const auto is_target = [&](const char* type) {
      return text.find(concat(" to '", type, '\'')) != std::string::npos;
    };
    if (!place || !is_about_conversion(text) ||
        std::ranges::none_of(std::array{"long", "unsigned long", "long int", "long unsigned int"},
                             is_target))
      continue;
    throw SourceError(
        concat(place->file, ':', place->line,
               ": error: this drops a fraction, and the `auto&` accumulator is an integer since "
               "the arrays are; declare it as double&, or as int64_t& if that is meant"),
        function.source(), function.describe(signature));
  }
}

void check_declaration(const Function& function, const Signature& signature) {
  const Overload* overload = function.overload_for(signature);
  if (overload == nullptr || !function.source().lists_every_function) return;
  const auto refuse = [&](const std::string& problem) {
    throw SourceError(concat(problem, ", but the declaration is ", declaration_of(*overload)),
                      function.source(), function.describe(signature));
  };
  const Signature::Head& head = signature.head;
  const int leading = leading_parameters(head.pattern, head.rank, head.reducer_count);
  for (int i = 0; i < std::ssize(overload->parameters); ++i) {
    const Parameter& parameter = overload->parameters[i];
    if (!parameter.fixed) continue;
    const bool accumulates = i >= head.rank && i < head.rank + head.reducer_count;
    if (accumulates && is_number(parameter.type) && !parameter.type.ends_with('&'))
      refuse(concat("parameter ", i + 1, " is an accumulator and must be a reference"));
    if (i < leading || i - leading >= std::ssize(signature.types)) continue;
    if (const auto given = misfit(signature.types[i - leading].kind, parameter.type);
        !given.empty())
      refuse(concat(function.argument_name(signature, i - leading), " is ", given));
  }
}

Diagnosis::Diagnosis(const std::string& compiler_output, const Source& source)
    : file(source.shown_name()) {
  const std::vector<std::string> lines = split(compiler_output, "\n");
  const auto first = std::ranges::find_if(lines, is_error);
  constexpr size_t longest = 400;
  message = (first != lines.end() ? without_place(*first) : compiler_output).substr(0, longest);

  // Clang and nvcc trace an error in a header back after it, and GCC before it.
  std::vector<std::string> nearby(first, lines.end());
  nearby.insert(std::find_if(nearby.begin() + (nearby.empty() ? 0 : 1), nearby.end(), is_error),
                std::make_reverse_iterator(first), lines.rend());
  for (const std::string& text : nearby) {
    const auto place = place_in(text);
    if (!place || !is_users(place->file, source) || text.find("warning") != std::string::npos)
      continue;
    file = place->file;
    line = place->line;
    // A call of ours or Kokkos's failed: the note on the user's function has the reason.
    if (text.find("note: candidate ") != std::string::npos)
      message = without_place(text).substr(0, longest);
    break;
  }
  if (line != 0 && file == source.shown_name()) excerpt = line_of(source.text, line);
  if (first != lines.end())
    message = in_plain_words(std::span(first, lines.end())).value_or(message);
}

SourceError::SourceError(const Diagnosis& found, std::string compiler_output,
                         const std::string& call)
    : CompileError(summary(found, call)),
      diagnosis(found),
      output(std::move(compiler_output)),
      in_call(!call.empty()) {}

}  // namespace kokkos_jit::kernel
