// Looking after a cache folder. All of it is safe beside running jobs: they map private copies, and
// an entry that vanishes is a miss.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cache/store.hpp"

namespace kokkos_jit::cache {

struct Stored {
  Key key;
  std::string path;
  uint64_t size;
  int64_t last_used;  // seconds; as exact as the file system keeps access times, since hits write
                      // nothing
};

// The least recently used first. Only regular files with our names in our subfolders count.
std::vector<Stored> stored_in(const std::string& root);

struct Removed {
  uint64_t entries = 0;
  uint64_t bytes = 0;
};

// Evicts down to `capacity` bytes, and removes what killed processes have left.
Removed prune(const std::string& root, uint64_t capacity);
// Prunes now and then, often enough to stay within a few percent of `capacity`.
void prune_after_publishing(const std::string& root, uint64_t capacity, const Key& key,
                            uint64_t size);

// Every intact entry of every layer, except what only a compiler can use. Returns how many.
// Throws if a layer cannot be listed.
size_t export_bundle(Store& store, const std::string& path);
// Checks the whole bundle before it changes anything. Returns how many entries it had.
size_t import_bundle(const StoreOptions& options, const std::string& path);

}  // namespace kokkos_jit::cache
