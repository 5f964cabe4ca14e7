// The 128-bit hash behind keys and checksums: Austin Appleby's MurmurHash3 (x64, seed 0).
//
// It guards against accidents, not adversaries: whoever can write a cache is trusted anyway.
// It is written out here because the package must build with nothing but a C++ compiler.
#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace kokkos_jit::cache {

struct Digest {
  std::array<unsigned char, 16> bytes = {};

  static Digest of(std::string_view data);
  static std::optional<Digest> from_hex(std::string_view hex);
  std::string hex() const;

  auto operator<=>(const Digest&) const = default;
};

}  // namespace kokkos_jit::cache
