#include "runtime/kernel/rewording.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

// The items, between commas, in the first pair of brackets at or after `from`. `openers` and
// `closers` are the brackets that count.
std::vector<std::string> bracketed(std::string_view text, size_t from,
                                   std::string_view openers = "(<[{",
                                   std::string_view closers = ")>]}") {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char letter : text.substr(std::min(text.find_first_of(openers, from), text.size()))) {
    const bool opens = openers.find(letter) != std::string_view::npos;
    depth += opens ? 1 : closers.find(letter) != std::string_view::npos ? -1 : 0;
    if (depth == 0) return items[0].empty() ? std::vector<std::string>() : items;
    if (letter == ',' && depth == 1) {
      items.emplace_back();
    } else if (!opens || depth > 1) {
      items.back() += letter;
    }
  }
  return {};
}

// A call of a View that matches none of its operators.
struct Indexing {
  std::string view;  // a text that spells its type
  size_t count;
};

std::optional<Indexing> failed_indexing(std::span<const std::string> lines) {
  const std::string& error = lines[0];
  // GCC: "no match for call to '(View<...>) (long, long)'".
  if (const size_t at = error.find("no match for call to '("); at != std::string::npos)
    return Indexing{error.substr(at), bracketed(error, error.find(") (", at) + 1).size()};
  if (lines.size() < 3) return std::nullopt;
  // Clang shows the user's line next, and then a caret under the View. Both start with a margin.
  if (const size_t at = error.find("for call to object of type"); at != std::string::npos) {
    const size_t column = lines[1].find('|') + lines[2].find('^') - lines[2].find('|');
    return Indexing{error.substr(at), bracketed(lines[1], column, "([{", ")]}").size()};
  }
  // nvcc has a line for each.
  if (lines[1].starts_with("argument types are: ") && lines[2].starts_with("object type is: "))
    return Indexing{lines[2], bracketed(lines[1], 0).size()};
  return std::nullopt;
}

std::optional<std::string> wrong_index_count(std::span<const std::string> lines) {
  const std::optional<Indexing> call = failed_indexing(lines);
  const auto arguments =
      call ? bracketed(call->view, call->view.find("Kokkos::View<")) : std::vector<std::string>();
  if (!call || arguments.empty()) return std::nullopt;
  const size_t rank = std::ranges::count_if(
      arguments[0], [](char letter) { return letter == '*' || letter == '['; });
  if (rank == call->count) return std::nullopt;
  return concat("error: ", call->count, call->count == 1 ? " index" : " indices",
                " for a View of rank ", rank);
}

}  // namespace

std::optional<std::string> in_plain_words(std::span<const std::string> lines) {
  const std::string& error = lines[0];
  if (const size_t at = error.find("undefined reference"); at != std::string::npos)
    return concat("error: ", error.substr(at), "; define it, or name its library in libraries=");
  if (const size_t at = error.find("UnsupportedResult<"); at != std::string::npos) {
    return concat("error: a function cannot return ", join(bracketed(error, at), ","),
                  " to Python; a result is a number, a string, a View, or a pair, tuple, array or "
                  "vector of those");
  }
  return wrong_index_count(lines);
}

}  // namespace kokkos_jit::kernel
