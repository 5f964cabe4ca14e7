#include "runtime/kernel/pruning.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <string_view>
#include <vector>

namespace kokkos_jit::kernel {
namespace {

using Token = std::string_view;

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
         static_cast<signed char>(letter) < 0;
}

size_t past(std::string_view text, std::string_view closer, size_t from) {
  const size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

// To the first `closer` that no backslash hides.
size_t past_unescaped(std::string_view text, char closer) {
  size_t at = 1;
  while (at < text.size() && text[at] != closer) at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

// A comment, a directive and a literal are each one token.
size_t token_length(std::string_view text) {
  if (text.starts_with("//") || text.starts_with('#')) return past_unescaped(text, '\n');
  if (text.starts_with("/*")) return past(text, "*/", 2);
  if (text.starts_with("R\""))
    return past(text, ')' + std::string(text.substr(2, text.find('(') - 2)) + '"', 2);
  if (text[0] == '"' || text[0] == '\'') return past_unescaped(text, text[0]);
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  size_t length = 0;
  while (length < text.size() &&
         (is_word_letter(text[length]) || (is_number && text[length] == '\'')))
    ++length;
  return std::max<size_t>(length, 1);
}

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    const Token token = text.substr(0, token_length(text));
    const bool is_comment = token.starts_with("//") || token.starts_with("/*");
    if (!is_comment && std::isspace(static_cast<unsigned char>(token[0])) == 0)
      tokens.push_back(token);
    text.remove_prefix(token.size());
  }
  return tokens;
}

// One declaration of a namespace.
struct Piece {
  std::vector<Token> tokens;
  Token function;  // its name, if it is the definition of a function that may go

  bool has(Token token) const { return std::ranges::find(tokens, token) != tokens.end(); }
};

// A plain function has its name before the first parenthesis, and is no member or operator.
Token function_name(const Piece& piece) {
  const auto& tokens = piece.tokens;
  const auto open =
      std::ranges::find_if(tokens, [](Token token) { return token == "(" || token == "{"; });
  if (open - tokens.begin() < 2 || open == tokens.end() || *open != "(" || tokens.back() != "}")
    return {};
  const bool plain = is_word_letter(open[-1][0]) && open[-2] != ":" && open[-2] != "=" &&
                     !open[-1].starts_with("__");
  const bool has_directive = std::ranges::any_of(
      tokens, [](Token token) { return token[0] == '#' && !token.starts_with("#pragma"); });
  return plain && !has_directive && !piece.has("operator") && piece.has("Kokkos") ? open[-1]
                                                                                  : Token();
}

std::vector<Piece> pieces_of(const std::vector<Token>& tokens) {
  std::vector<Piece> pieces(1);
  int depth = 0;
  for (const Token token : tokens) {
    Piece& piece = pieces.back();
    const bool opens_namespace = depth == 0 && token == "{" && piece.has("namespace");
    piece.tokens.push_back(token);
    if ((token == "{" && !opens_namespace) || token == "(") ++depth;
    if ((token == "}" || token == ")") && depth > 0) --depth;
    if (depth == 0 && (opens_namespace || token == "}" || token == ";" || token[0] == '#')) {
      piece.function = function_name(piece);
      pieces.emplace_back();
    }
  }
  return pieces;
}

void add_words(std::set<Token>& words, Token token) {
  if (token[0] != '#') {
    words.insert(token);
    return;
  }
  for (const Token inner : tokens_of(token.substr(1))) add_words(words, inner);
}

}  // namespace

std::string without_unused_functions(std::string text, const std::string& root) {
  std::vector<Piece> pieces = pieces_of(tokens_of(text));
  std::set<Token> used;
  for (const Token token : tokens_of(root)) add_words(used, token);
  // A header could call any function, and find another overload if one went.
  const auto includes_own_header = [](const Piece& piece) {
    return !piece.tokens.empty() && piece.tokens[0].starts_with('#') &&
           piece.tokens[0].find("include \"") != Token::npos;
  };
  const auto last_header =
      std::ranges::find_if(pieces.rbegin(), pieces.rend(), includes_own_header);
  std::for_each(pieces.begin(), last_header.base(), [](Piece& piece) { piece.function = {}; });

  const auto keep = [&](const Piece& piece) {
    if (!piece.function.empty() && !used.contains(piece.function)) return false;
    for (const Token token : piece.tokens) add_words(used, token);
    return true;
  };
  while (std::erase_if(pieces, keep) != 0) {
  }
  for (const Piece& piece : pieces) {
    const auto begin = text.begin() + (piece.tokens.front().data() - text.data());
    const auto end = text.begin() + (piece.tokens.back().data() - text.data()) + 1;
    std::replace_if(begin, end, [](char letter) { return letter != '\n'; }, ' ');
  }
  return text;
}

}  // namespace kokkos_jit::kernel
