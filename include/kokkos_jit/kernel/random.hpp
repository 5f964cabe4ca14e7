// Random numbers that depend only on a key and an element's index, so that any number of threads,
// any layout and any device give the same ones. The generator is SplitMix64 (Steele, Lea and
// Flood, 2014), whose state is a counter.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): nvcc declares these for the device

#include <kokkos_jit/abi.hpp>
#include <type_traits>

namespace kokkos_jit::random {

KOKKOS_JIT_FUNCTION uint64_t mixed(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Mixing the key first puts the runs of neighbouring seeds far apart.
KOKKOS_JIT_FUNCTION uint64_t draw(uint64_t key, uint64_t number) {
  return mixed(mixed(key) + ((number + 1) * 0x9e3779b97f4a7c15));
}

template <class Real>
KOKKOS_JIT_FUNCTION Real real_between(uint64_t bits, double low, double high) {
  const auto value =
      static_cast<Real>(fma(static_cast<double>(bits >> 11) * 0x1p-53, high - low, low));
  // Rounding gives `low` only half of its share, and `high` the other half.
  return value < high ? value : static_cast<Real>(low);
}

// With only 64 bits, a span near 2^64 would favour some of its values.
KOKKOS_JIT_FUNCTION uint64_t below(uint64_t span, uint64_t bits, uint64_t more_bits) {
  const __uint128_t wide = span;
  return static_cast<uint64_t>(((wide * bits) + ((wide * more_bits) >> 64)) >> 64);
}

// Integer bounds arrive modulo 2^64.
template <class Element, class Bound>
KOKKOS_JIT_FUNCTION Element uniform(uint64_t key, uint64_t number, Bound low, Bound high) {
  if constexpr (std::is_integral_v<Element>) {
    const auto first = static_cast<uint64_t>(low);
    const uint64_t span = static_cast<uint64_t>(high) - first;
    const uint64_t bits = draw(key, 2 * number);
    return static_cast<Element>(span == 0 ? bits
                                          : first + below(span, bits, draw(key, (2 * number) + 1)));
  } else if constexpr (std::is_arithmetic_v<Bound>) {
    return real_between<Element>(draw(key, number), low, high);
  } else {
    using Real = typename Element::value_type;
    return {real_between<Real>(draw(key, 2 * number), low.real(), high.real()),
            real_between<Real>(draw(key, (2 * number) + 1), low.imag(), high.imag())};
  }
}

template <class View, class Bound, class... Index>
KOKKOS_JIT_FUNCTION void fill(const View& view, uint64_t key, Bound low, Bound high,
                              Index... index) {
  uint64_t number = 0;
  int axis = 0;
  ((number = (number * view.extent(axis++)) + index), ...);
  view(index...) = uniform<typename View::value_type>(key, number, low, high);
}

}  // namespace kokkos_jit::random
