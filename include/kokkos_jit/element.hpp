// Element types that C++20 lacks, as plain structs that convert the way NumPy's do.
#pragma once

#include <kokkos_jit/abi.hpp>

namespace kokkos_jit {

template <class To, class From>
KOKKOS_JIT_FUNCTION To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

// Rounds to odd: whatever is cut off leaves a trace in the last bit, so that rounding the result
// again gives what rounding `wide` once would.
KOKKOS_JIT_FUNCTION float narrow_for_rounding(double wide) {
  const auto nearest = static_cast<float>(wide);
  const bool grew = wide < 0 ? nearest < wide : nearest > wide;
  const bool inexact = nearest < wide || nearest > wide;
  return same_bits<float>((same_bits<uint32_t>(nearest) - (grew ? 1 : 0)) | (inexact ? 1 : 0));
}

// A 16-bit float with `Fraction` stored bits. It computes as a float.
template <int Fraction>
class ShortFloat {
 public:
  ShortFloat() = default;
  // NOLINTBEGIN(google-explicit-constructor): these are arithmetic types
  KOKKOS_JIT_FUNCTION ShortFloat(float value) : bits_(rounded(same_bits<uint32_t>(value))) {}
  template <class Number>
  KOKKOS_JIT_FUNCTION ShortFloat(Number value)
      : ShortFloat(narrow_for_rounding(static_cast<double>(value))) {}

  KOKKOS_JIT_FUNCTION operator float() const {
    const uint32_t sign = (bits_ & 0x8000U) << 16;
    const uint32_t size = bits_ & 0x7fffU;
    uint32_t wide = (size << cut) + rebias;
    if constexpr (rebias != 0) {
      if (size >= infinity) wide |= 0x7f800000U;
      if (size < (1U << Fraction)) {
        wide = same_bits<uint32_t>(same_bits<float>(wide + (1U << 23)) -
                                   same_bits<float>(least_normal));
      }
    }
    return same_bits<float>(sign | wide);
  }
  // NOLINTEND(google-explicit-constructor)

 private:
  static constexpr int cut = 23 - Fraction;
  static constexpr uint32_t infinity = 0x7fffU >> Fraction << Fraction;
  static constexpr uint32_t rebias = (127 - (infinity >> (Fraction + 1))) << 23;
  static constexpr uint32_t least_normal = rebias + (1U << 23);

  KOKKOS_JIT_FUNCTION static uint16_t rounded(uint32_t wide) {
    const uint32_t size = wide & 0x7fffffffU;
    uint32_t bits = (size - rebias + (1U << (cut - 1)) - 1 + ((size >> cut) & 1)) >> cut;
    if constexpr (rebias != 0) {
      bits = bits < infinity ? bits : infinity;
      // Adding this makes the processor round a subnormal into the low bits.
      constexpr uint32_t anchor = least_normal + (cut << 23);
      if (size < least_normal) {
        bits = same_bits<uint32_t>(same_bits<float>(size) + same_bits<float>(anchor)) - anchor;
      }
    }
    if (size > 0x7f800000U) bits = infinity | (1U << (Fraction - 1));
    return static_cast<uint16_t>(bits | ((wide >> 16) & 0x8000U));
  }

  uint16_t bits_;
};

using Float16 = ShortFloat<10>;
using BFloat16 = ShortFloat<7>;

}  // namespace kokkos_jit
