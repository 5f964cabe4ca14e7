#include "jit/tokens.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return std::isalnum(code) != 0 || letter == '_' || letter == '$' || code >= 0x80;
}

size_t past(std::string_view text, std::string_view closer, size_t from) {
  const size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

// A quote that is never closed, as in `#error don't`, ends with its line.
size_t literal_length(std::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return at < text.size() && text[at] == text[0] ? at + 1 : std::min(at, text.size());
}

// In a macro, only a dot or a slash tells the name of a header from a template argument.
size_t header_name_length(std::string_view text, std::string_view directive) {
  const size_t end = text.find_first_of(directive.starts_with("include") ? ">\n" : "<>(), \n", 1);
  const bool is_name = end != std::string_view::npos && text[end] == '>' &&
                       (directive.starts_with("include") || directive.ends_with("if") ||
                        text.find_first_of("./") < end);
  return is_name ? end + 1 : 1;
}

size_t token_length(std::string_view text, std::string_view directive) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return past(text, "*/", 2);
  if (text[0] == '"' || text[0] == '\'') return literal_length(text);
  if (text[0] == '<' && !directive.empty()) return header_name_length(text, directive);
  for (const std::string_view pair : {"::", "##", "->", "%:"}) {
    if (text.starts_with(pair)) return 2;
  }
  size_t length = 0;
  while (length < text.size() &&
         (is_word_letter(text[length]) || (is_digit(text[0]) && text[length] == '\'')))
    ++length;
  if (has_word("R u8R uR UR LR", text.substr(0, length)) && text.substr(length).starts_with('"')) {
    const size_t open = text.find('(', length);
    return past(text, concat(')', text.substr(length + 1, open - length - 1), '"'), open);
  }
  return std::max<size_t>(length, 1);
}

// Compilers allow blanks between the backslash and the end of its line.
std::string with_lines_joined(std::string_view text) {
  std::string joined;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t next = text[at] == '\\' ? text.find_first_not_of(" \t\f\v", at + 1) : text.size();
    if (next < text.size() && text[next] == '\n') {
      at = next;
    } else {
      joined += text[at];
    }
  }
  return joined;
}

}  // namespace

bool Token::is_word() const {
  return !is_digit(text[0]) && std::ranges::all_of(text, is_word_letter);
}

std::string Token::header() const {
  const bool may_include = has_word("include include_next if elif define", directive);
  return may_include && text.size() > 2 && (text[0] == '"' || text[0] == '<')
             ? text.substr(1, text.size() - 2)
             : "";
}

std::vector<Token> tokens_of(std::string text) {
  text = with_lines_joined(replace_all(replace_all(std::move(text), "\r\n", "\n"), "\r", "\n"));
  std::vector<Token> tokens;
  std::string directive;
  bool starts_line = true;
  for (std::string_view rest = without_byte_order_mark(text); !rest.empty();) {
    const std::string_view token = rest.substr(0, token_length(rest, directive));
    rest.remove_prefix(token.size());
    if (token == "\n") {
      directive.clear();
      starts_line = true;
    } else if (std::isspace(static_cast<unsigned char>(token[0])) != 0 || token.starts_with("//") ||
               token.starts_with("/*")) {
      continue;
    } else if (std::exchange(starts_line, false) && (token == "#" || token == "%:")) {
      directive = "#";
    } else if (directive == "#") {
      directive = token;
    } else {
      tokens.push_back({std::string(token), directive});
    }
  }
  return tokens;
}

bool is_standard_header(const std::string& name) {
  constexpr std::string_view of_c =
      "assert ctype errno fenv float inttypes limits locale math setjmp signal stdarg stddef "
      "stdint stdio stdlib string time wchar";
  constexpr std::string_view of_cpp =
      "algorithm any array atomic bit bitset charconv chrono compare complex concepts "
      "condition_variable deque exception filesystem format forward_list fstream functional future "
      "initializer_list iomanip ios iosfwd iostream istream iterator limits list locale map memory "
      "mutex new numbers numeric optional ostream queue random ranges ratio regex set span sstream "
      "stack stdexcept string string_view thread tuple type_traits typeinfo unordered_map "
      "unordered_set utility valarray variant vector version pthread.h unistd.h";
  return has_word(of_cpp, name) || (name.starts_with('c') && has_word(of_c, name.substr(1))) ||
         (name.ends_with(".h") && has_word(of_c, name.substr(0, name.size() - 2)));
}

}  // namespace kokkos_jit::jit
