// Entries as files: <root>/<first two digits of the key>/<key>.kjc
//
// A file is never rewritten, only replaced by a rename, so readers need no lock.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "cache/layer.hpp"

namespace kokkos_jit::cache {

class Folder final : public Layer {
 public:
  static constexpr std::string_view entry_suffix = ".kjc";
  static constexpr std::string_view lock_suffix = ".lock";

  // Whoever writes a cache runs code as its readers. A folder that the user named is their choice;
  // the default one is used only while it is theirs.
  enum class Trust { chosen, if_owned };

  Folder(std::string root, Trust trust) : root_(std::move(root)), trust_(trust) {}

  std::optional<std::string> read(const Key& key) override;
  std::vector<Key> keys(const Key* like) override;
  std::string location(const Key& key) const override;

  // Creates the folders above `key`, following the umask. Existing ones are left as they are.
  void prepare(const Key& key);
  void publish(const Key& key, std::string_view sealed);
  // Makes NFS forget that `key` was missing.
  void refresh(const Key& key) const;

 private:
  std::string shard(const Key& key) const;
  bool exists_and_is_trusted();

  std::string root_;
  std::atomic<Trust> trust_;
};

}  // namespace kokkos_jit::cache
