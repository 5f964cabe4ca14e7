// The vector instructions of host copies, as wide as the target allows: 16 bytes in the portable
// core, up to 64 in a shim. Compiler built-ins stand in for <immintrin.h>, which alone takes longer
// to parse than a shim takes to build.
#pragma once

#include <kokkos_jit/move/word.hpp>
#include <utility>

namespace kokkos_jit::move {

#if defined(__AVX512BW__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

inline constexpr int64_t cache_line = 64;

// Writes one aligned cache line without first reading it, and without evicting anything.
KOKKOS_JIT_FUNCTION void stream_line(char* dst, const char* src) {
  using Vector [[gnu::vector_size(vector_bytes)]] = long long;
  for (int at = 0; at < cache_line; at += vector_bytes) {
    Vector bits;
    __builtin_memcpy(&bits, src + at, sizeof bits);
    auto* target = reinterpret_cast<Vector*>(dst + at);
#if defined(__clang__)
    __builtin_nontemporal_store(bits, target);
#elif defined(__x86_64__) && defined(__AVX__)
    asm("vmovntdq %1, %0" : "=m"(*target) : "v"(bits));
#elif defined(__x86_64__)
    asm("movntdq %1, %0" : "=m"(*target) : "x"(bits));
#else
    *target = bits;
#endif
  }
}

// Streamed lines are not ordered with other stores until this.
KOKKOS_JIT_FUNCTION void finish_streaming() {
#ifdef __x86_64__
  asm volatile("sfence" ::: "memory");
#endif
}

// A square of elements that is transposed in registers.
template <class Element>
struct Square {
  static constexpr int side = least<int>(vector_bytes / sizeof(Element), 16);

  // Row i is read at src + rows[i]. Column i is written at out + columns[i], in order.
  KOKKOS_JIT_FUNCTION static void transpose(const Element* src, const int64_t* rows, Element* out,
                                            const int64_t* columns) {
    Vector held[side];
#pragma GCC unroll 16
    for (int i = 0; i < side; ++i) __builtin_memcpy(&held[i], src + rows[i], sizeof(Vector));
    // A perfect shuffle of the rows, done log2(side) times, is the transposition.
#pragma GCC unroll 4
    for (int done = 1; done < side; done *= 2) {
      Vector next[side];
#pragma GCC unroll 16
      for (int i = 0; i < side; i += 2) {
        next[i] = zip<0>(held[i / 2], held[(i + side) / 2], Lanes());
        next[i + 1] = zip<side / 2>(held[i / 2], held[(i + side) / 2], Lanes());
      }
#pragma GCC unroll 16
      for (int i = 0; i < side; ++i) held[i] = next[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < side; ++i) __builtin_memcpy(out + columns[i], &held[i], sizeof(Vector));
  }

 private:
  using Lane = Word<least<int>(sizeof(Element), 8)>;
  using Vector [[gnu::vector_size(side * sizeof(Element))]] = Lane;
  static constexpr int width =
      sizeof(Element) / sizeof(Lane);  // NOLINT(bugprone-sizeof-expression)
  using Lanes = std::make_integer_sequence<int, side * width>;

  static constexpr int zipped_lane(int first, int lane) {
    const int element = lane / width;
    return ((first + (element / 2) + (element % 2 * side)) * width) + (lane % width);
  }

  // Elements of `a` and `b` in turn, from element `First` of each.
  template <int First, int... Index>
  KOKKOS_JIT_FUNCTION static Vector zip(Vector a, Vector b,
                                        std::integer_sequence<int, Index...> /*lanes*/) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, zipped_lane(First, Index)...);
#else
    return __builtin_shuffle(a, b, Vector{zipped_lane(First, Index)...});
#endif
  }
};

}  // namespace kokkos_jit::move
