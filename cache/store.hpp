// The cache as its users see it: a writable folder over read-only layers.
//
// Trouble costs time, never a result: unless a caller asks otherwise, a failure here is a warning
// and a miss. Any number of threads may use one Store.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/folder.hpp"
#include "cache/lock.hpp"

namespace kokkos_jit::cache {

struct StoreOptions {
  std::string folder;  // empty where there is nowhere to write
  Folder::Trust trust = Folder::Trust::chosen;
  std::vector<std::string> layers;  // folders or bundles
  uint64_t capacity = UINT64_MAX;   // of `folder`, in bytes

  bool operator==(const StoreOptions&) const = default;
};

class Store {
 public:
  using Accept = std::function<bool(const Fields&)>;
  enum class Trouble { warns, throws };

  // `first`, if there is one, is searched before the folder.
  explicit Store(StoreOptions options, std::shared_ptr<Layer> first = nullptr);

  const StoreOptions& options() const { return options_; }

  // The first intact entry under `key` that `accept`, if given, agrees to.
  std::optional<Fields> find(const Key& key, const Accept& accept = nullptr);
  // All keys, or those of the same name as `like`: each once, layer by layer.
  std::vector<Key> keys(const Key* like, Trouble trouble = Trouble::warns);
  // Losing a race is success: either entry is whole and right.
  void publish(const Key& key, std::string_view sealed);

  // The lock of whoever makes `key`.
  Lock lock(const Key& key);
  // For a process that waited for another to publish `key`.
  void refresh(const Key& key) const;

 private:
  StoreOptions options_;
  Folder* writable_ = nullptr;
  std::vector<std::shared_ptr<Layer>> layers_;
};

}  // namespace kokkos_jit::cache
