// Kokkos's mathematical functions and constants, which are the C++ library's.
// Each part is also added to the versions of Kokkos that lack it.
#pragma once

// These spellings also put the floating-point overloads of abs and the rest in the global
// namespace.
#include <math.h>    // NOLINT(modernize-deprecated-headers)
#include <stdio.h>   // NOLINT(modernize-deprecated-headers)
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)

#include <kokkos_jit/abi.hpp>
#include <numbers>
#include <type_traits>

namespace Kokkos {

#if KOKKOS_JIT_PROVIDED < 30700

// NOLINTBEGIN(misc-unused-using-decls)
using std::abs, std::fabs, std::fmod, std::remainder, std::fma, std::fmax, std::fmin, std::fdim;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::cbrt, std::hypot, std::sqrt, std::erf, std::erfc, std::lgamma, std::tgamma;
using std::ceil, std::floor, std::round, std::trunc, std::nearbyint, std::copysign;
using std::cos, std::sin, std::tan, std::acos, std::asin, std::atan, std::atan2;
using std::exp, std::exp2, std::expm1, std::log, std::log10, std::log1p, std::log2;
using std::isfinite, std::isinf, std::isnan, std::signbit;
#ifndef __CUDACC__
using std::pow;
#endif
// NOLINTEND(misc-unused-using-decls)

#ifdef __CUDACC__
// CUDA has overloads for an integer exponent, which round otherwise and keep a float a float.
template <class Base, class Exponent>
  requires(std::is_arithmetic_v<Base> && std::is_arithmetic_v<Exponent>)
KOKKOS_JIT_FUNCTION auto pow(Base base, Exponent exponent) {
  using Real = decltype(std::fabs(base) + std::fabs(exponent));
  return std::pow(static_cast<Real>(base), static_cast<Real>(exponent));
}
#endif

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

#endif
#if KOKKOS_JIT_PROVIDED < 40000

namespace numbers = std::numbers;  // NOLINT(misc-unused-alias-decls)

#endif
#if KOKKOS_JIT_PROVIDED < 40200

// Without arguments, Kokkos prints the format as it is.
template <class... Argument>
KOKKOS_JIT_FUNCTION void printf(const char* format, Argument... arguments) {
  if constexpr (sizeof...(Argument) == 0) {
    ::printf("%s", format);
  } else {
    ::printf(format, arguments...);
  }
}

#endif

}  // namespace Kokkos
