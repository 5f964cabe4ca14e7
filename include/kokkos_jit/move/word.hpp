// Copies move bits, so one instantiation serves every element type of a size.
#pragma once

#include <kokkos_jit/abi.hpp>

namespace kokkos_jit::move {

struct alignas(16) Wide {
  uint64_t halves[2];
};

template <int Bytes>
struct WordOf;
template <>
struct WordOf<1> {
  using type = uint8_t;
};
template <>
struct WordOf<2> {
  using type = uint16_t;
};
template <>
struct WordOf<4> {
  using type = uint32_t;
};
template <>
struct WordOf<8> {
  using type = uint64_t;
};
template <>
struct WordOf<16> {
  using type = Wide;
};

template <int Bytes>
using Word = typename WordOf<Bytes>::type;

template <class Integer>
KOKKOS_JIT_FUNCTION constexpr Integer least(Integer a, Integer b) {
  return a < b ? a : b;
}

template <class Integer>
KOKKOS_JIT_FUNCTION constexpr Integer pieces(Integer count, Integer size) {
  return (count + size - 1) / size;
}

template <class Integer>
KOKKOS_JIT_FUNCTION constexpr Integer round_up(Integer count, Integer size) {
  return pieces(count, size) * size;
}

// Keeps a transposition out of a conversion, which never needs one.
template <class To, class From>
inline constexpr bool is_plain_copy = false;
template <class Same>
inline constexpr bool is_plain_copy<Same, Same> = true;

}  // namespace kokkos_jit::move
