// Many entries in one file, which a process opens once however many it reads.
//
//   bundle := "KJBUNDLE" version:u64 count:u64 size:u64 checksum:byte{16} slot{count} entry{count}
//   slot   := key:byte{16} offset:u64 size:u64
//
// `size` is the whole file's and `checksum` the slots'. Slots rise by key, and entries follow in
// that order without gaps. A bundle holds keys and no paths, so it cannot name a place to write.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cache/layer.hpp"
#include "support/file.hpp"

namespace kokkos_jit::cache {

inline constexpr uint64_t bundle_version = 1;

class Bundle final : public Layer {
 public:
  // Reads and checks the index. Throws Damaged.
  Bundle(File file, std::string path);

  std::optional<std::string> read(const Key& key) override;
  std::vector<Key> keys(const Key* like) override;
  std::string location(const Key& key) const override;

  static std::string encode(const std::map<Key, std::string>& sealed);

 private:
  struct Slot {
    Key key;
    uint64_t offset;
    uint64_t size;
  };

  File file_;
  std::string path_;
  std::vector<Slot> slots_;
};

}  // namespace kokkos_jit::cache
