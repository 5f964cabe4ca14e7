#include "cache/digest.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

namespace kokkos_jit::cache {
namespace {

static_assert(std::endian::native == std::endian::little, "the file formats are little-endian");

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr uint64_t first_factor = 0x87c37b91114253d5;
constexpr uint64_t second_factor = 0x4cf5ad432745937f;

uint64_t scramble_low(uint64_t word) { return std::rotl(word * first_factor, 31) * second_factor; }
uint64_t scramble_high(uint64_t word) { return std::rotl(word * second_factor, 33) * first_factor; }

uint64_t avalanche(uint64_t word) {
  word = (word ^ (word >> 33)) * 0xff51afd7ed558ccd;
  word = (word ^ (word >> 33)) * 0xc4ceb9fe1a85ec53;
  return word ^ (word >> 33);
}

}  // namespace

Digest Digest::of(std::string_view data) {
  const size_t size = data.size();
  uint64_t low = 0;
  uint64_t high = 0;
  for (; data.size() >= 16; data.remove_prefix(16)) {
    uint64_t block[2];
    std::memcpy(block, data.data(), sizeof block);
    low = ((std::rotl(low ^ scramble_low(block[0]), 27) + high) * 5) + 0x52dce729;
    high = ((std::rotl(high ^ scramble_high(block[1]), 31) + low) * 5) + 0x38495ab5;
  }
  uint64_t tail[2] = {};
  data.copy(reinterpret_cast<char*>(tail), data.size());
  low ^= scramble_low(tail[0]) ^ size;
  high ^= scramble_high(tail[1]) ^ size;
  low += high;
  high = avalanche(high + low);
  low = avalanche(low) + high;
  return std::bit_cast<Digest>(std::array{low, high + low});
}

std::optional<Digest> Digest::from_hex(std::string_view hex) {
  Digest digest;
  if (hex.size() != 2 * digest.bytes.size()) return std::nullopt;
  for (size_t i = 0; i < hex.size(); ++i) {
    const size_t digit = hex_digits.find(hex[i]);
    if (digit == std::string_view::npos) return std::nullopt;
    digest.bytes[i / 2] |= digit << (i % 2 == 0 ? 4 : 0);
  }
  return digest;
}

std::string Digest::hex() const {
  std::string text;
  for (const unsigned char byte : bytes) text += {hex_digits[byte >> 4], hex_digits[byte & 15]};
  return text;
}

}  // namespace kokkos_jit::cache
