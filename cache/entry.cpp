#include "cache/entry.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/text.hpp"

namespace kokkos_jit::cache {
namespace {

constexpr size_t name_bytes = 4;
constexpr size_t sibling_bytes = 12;

struct Header {
  std::array<char, 8> magic;
  uint64_t version;
  uint64_t size;
  Key key;
  Digest checksum;
};
static_assert(sizeof(Header) == entry_header_size, "the entry header changed: raise entry_version");

Header header_of(std::string_view bytes) {
  Header header = {};
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

}  // namespace

Key make_key(std::string_view name, const Fields& parts) {
  Key key = Digest::of(concat(name, parts.encode()));
  std::memcpy(key.bytes.data(), Digest::of(name).bytes.data(), name_bytes);
  return key;
}

bool same_name(const Key& a, const Key& b) { return std::memcmp(&a, &b, name_bytes) == 0; }

Key sibling_key(Key key, std::string_view tag) {
  const Digest own = Digest::of(concat(key.hex(), tag));
  std::memcpy(&key.bytes[sibling_bytes], own.bytes.data(), key.bytes.size() - sibling_bytes);
  return key;
}

bool are_siblings(const Key& a, const Key& b) { return std::memcmp(&a, &b, sibling_bytes) == 0; }

std::string seal(const Key& key, const Fields& fields) {
  std::string bytes = fields.encode();
  const Header header = {entry_magic, entry_version, bytes.size(), key, Digest::of(bytes)};
  bytes.insert(0, reinterpret_cast<const char*>(&header), sizeof header);
  return bytes;
}

Fields unseal(const Key& key, std::string_view bytes) {
  if (bytes.size() < sizeof(Header)) throw Damaged("it is cut short");
  const Header header = header_of(bytes);
  bytes.remove_prefix(sizeof header);
  if (header.magic != entry_magic) throw Damaged("it is not a cache entry");
  if (header.version != entry_version) {
    throw Damaged(concat("its format version is ", header.version, ", not ", entry_version));
  }
  if (header.size != bytes.size()) throw Damaged("its size is wrong");
  if (header.key != key) throw Damaged("it belongs under another key");
  if (header.checksum != Digest::of(bytes)) throw Damaged("its checksum is wrong");
  return Fields::decode(bytes);
}

size_t sealed_size(std::string_view bytes) {
  return bytes.size() < sizeof(Header)
             ? SIZE_MAX
             : sizeof(Header) + std::min<uint64_t>(header_of(bytes).size, SIZE_MAX / 2);
}

}  // namespace kokkos_jit::cache
