#include "jit/worker/output.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

enum class Line {
  context,  // leads up to the next message
  warning,
  error,  // at a place in a source
  note,
  excerpt,  // indented or blank
  other,
};

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// A message is "<place>: <kind>...". Its text may quote the user, so only its start counts.
Line kind_of(std::string_view line) {
  const size_t indent = line.find_first_not_of("0123456789");
  if (indent == std::string_view::npos || line[indent] == ' ' || line[indent] == '\n')
    return Line::excerpt;
  if (line.starts_with("In ")) return Line::context;
  if (line.starts_with("Remark: ") || line.starts_with("nvcc warning")) return Line::warning;
  const size_t colon = line.find(": ");
  if (colon == std::string_view::npos || colon == 0) return Line::other;
  const std::string_view kind = line.substr(colon + 2);
  if (kind.starts_with("In ") || kind.starts_with("At ") || kind.starts_with("  "))
    return Line::context;
  if (kind.starts_with("warning")) return Line::warning;
  if (kind.starts_with("note")) return Line::note;
  const auto last = static_cast<unsigned char>(line[colon - 1]);
  return kind.starts_with("error") && (std::isdigit(last) != 0 || last == ')') ? Line::error
                                                                               : Line::other;
}

}  // namespace

std::string without_warnings(std::string_view output) {
  std::string kept;
  std::string context;
  bool in_warning = false;
  for (const std::string_view line : lines_of(output)) {
    const Line kind = kind_of(line);
    if (kind == Line::context || (kind == Line::excerpt && !context.empty())) {
      context += line;
      continue;
    }
    if (kind != Line::note && kind != Line::excerpt) in_warning = kind == Line::warning;
    if (!in_warning) kept.append(context).append(line);
    context.clear();
  }
  return kept + context;
}

std::vector<std::string> serious_warnings(std::string_view output) {
  // nvcc has numbers in place of names.
  constexpr const char* tags[] = {"[-Wuninitialized]",    "[-Wsometimes-uninitialized]",
                                  "[-Wunused-value]",     "[-Wunused-comparison]",
                                  "[-Wfloat-conversion]", "[-Wliteral-conversion]",
                                  "warning #549-D",       "warning #174-D"};
  std::vector<std::string> found;
  for (const std::string_view line : lines_of(output)) {
    const auto has = [&](const char* tag) { return line.find(tag) != std::string_view::npos; };
    if (kind_of(line) == Line::warning && std::ranges::any_of(tags, has))
      found.emplace_back(trim(line));
  }
  return found;
}

bool reports_a_death(std::string_view output) {
  constexpr const char* signs[] = {"signal terminated program", "internal compiler error",
                                   "died due to signal",        "out of memory",
                                   "memory exhausted",          "No space left on device"};
  return std::ranges::any_of(lines_of(output), [&](std::string_view line) {
    return kind_of(line) == Line::other && std::ranges::any_of(signs, [&](const char* sign) {
             return line.find(sign) != std::string_view::npos;
           });
  });
}

}  // namespace kokkos_jit::jit
