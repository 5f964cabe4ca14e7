// One cache entry as bytes. A reader gets the whole entry, exactly as written, or Damaged.
//
//   entry := "KJENTRY\n" version:u64 size:u64 key:byte{16} checksum:byte{16} fields:byte{size}
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "cache/digest.hpp"
#include "cache/fields.hpp"

namespace kokkos_jit::cache {

using Key = Digest;

// Entries of one name share the first bytes of their keys, so that a miss can find its near
// relatives.
Key make_key(std::string_view name, const Fields& parts);
bool same_name(const Key& a, const Key& b);

// Siblings are entries for one request that `tag` keeps apart. Their keys differ only at the end.
Key sibling_key(Key key, std::string_view tag);
bool are_siblings(const Key& a, const Key& b);

inline constexpr std::array<char, 8> entry_magic = {'K', 'J', 'E', 'N', 'T', 'R', 'Y', '\n'};
inline constexpr uint64_t entry_version = 1;
inline constexpr size_t entry_header_size = 56;

std::string seal(const Key& key, const Fields& fields);
Fields unseal(const Key& key, std::string_view bytes);

// The size that the header at the start of `bytes` claims for its entry; SIZE_MAX if there is none.
size_t sealed_size(std::string_view bytes);

}  // namespace kokkos_jit::cache
