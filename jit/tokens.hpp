// C++ text as the preprocessor splits it, before any macro or condition is evaluated.
#pragma once

#include <string>
#include <vector>

namespace kokkos_jit::jit {

struct Token {
  std::string text;       // a literal keeps its quotes, and a header's name its angle brackets
  std::string directive;  // such as "include" for the tokens after that word; empty outside one

  bool is_word() const;
  // What stands between its quotes or angle brackets, if it may name a header; otherwise empty.
  std::string header() const;
};

// Comments, and the `#` and the name that begin a directive, give no token.
std::vector<Token> tokens_of(std::string text);

// Whether it is a header of the C or C++ standard library, or one of the two commonest of POSIX.
bool is_standard_header(const std::string& name);

}  // namespace kokkos_jit::jit
