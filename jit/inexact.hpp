// The C library's functions that are not correctly rounded. A compiler that knows an argument of
// one may work the result out by itself, and get other last bits than the library does.
#pragma once

#include <string_view>

#include "support/text.hpp"

namespace kokkos_jit::jit {

// Also in their forms for float, long double and complex numbers.
inline bool is_inexact(std::string_view name) {
  constexpr std::string_view stems =
      "sin cos sincos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 exp10 "
      "expm1 log log2 log10 log1p pow cbrt hypot erf erfc lgamma tgamma j0 j1 jn y0 y1 yn cabs "
      "carg csqrt";
  const auto is_stem = [&](std::string_view word) {
    return has_word(stems, word) || (word.starts_with('c') && has_word(stems, word.substr(1)));
  };
  return is_stem(name) ||
         ((name.ends_with('f') || name.ends_with('l')) && is_stem(name.substr(0, name.size() - 1)));
}

}  // namespace kokkos_jit::jit
