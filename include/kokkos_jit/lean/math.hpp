// Kokkos's mathematical functions and constants, which are the C++ library's.
#pragma once

// These spellings also put the floating-point overloads of abs and the rest in the global
// namespace.
#include <math.h>    // NOLINT(modernize-deprecated-headers)
#include <stdio.h>   // NOLINT(modernize-deprecated-headers)
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)

#include <kokkos_jit/abi.hpp>
#include <numbers>

namespace Kokkos {

// NOLINTBEGIN(misc-unused-using-decls)
using std::abs, std::fabs, std::fmod, std::remainder, std::fma, std::fmax, std::fmin, std::fdim;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::cbrt, std::hypot, std::pow, std::sqrt, std::erf, std::erfc, std::lgamma, std::tgamma;
using std::ceil, std::floor, std::round, std::trunc, std::nearbyint, std::copysign;
using std::cos, std::sin, std::tan, std::acos, std::asin, std::atan, std::atan2;
using std::exp, std::exp2, std::expm1, std::log, std::log10, std::log1p, std::log2;
using std::isfinite, std::isinf, std::isnan, std::signbit;
// NOLINTEND(misc-unused-using-decls)

// Without arguments, Kokkos prints the format as it is.
template <class... Argument>
KOKKOS_JIT_FUNCTION void printf(const char* format, Argument... arguments) {
  if constexpr (sizeof...(Argument) == 0) {
    ::printf("%s", format);
  } else {
    ::printf(format, arguments...);
  }
}

namespace numbers = std::numbers;  // NOLINT(misc-unused-alias-decls)

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): as in Kokkos
template <class Type>
KOKKOS_JIT_FUNCTION constexpr const Type& min(const Type& a, const Type& b) {
  return b < a ? b : a;
}

template <class Type>
KOKKOS_JIT_FUNCTION constexpr const Type& max(const Type& a, const Type& b) {
  return a < b ? b : a;
}

template <class Type>
KOKKOS_JIT_FUNCTION constexpr const Type& clamp(const Type& value, const Type& low,
                                                const Type& high) {
  return value < low ? low : high < value ? high : value;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

}  // namespace Kokkos
