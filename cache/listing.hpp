// Which files of a cache folder are ours: <root>/<first two digits of the key>/<key>.kjc<suffix>
#pragma once

#include <string>
#include <vector>

#include "cache/entry.hpp"

namespace kokkos_jit::cache {

struct Listed {
  Key key;
  std::string path;
  std::string suffix;  // empty for an entry
};

struct Listing {
  std::vector<Listed> files;
  std::string error;  // of a folder that is there and cannot be read; the others are still listed
};

Listing list_cache(const std::string& root);
// One of its subfolders.
Listing list_shard(const std::string& shard);

}  // namespace kokkos_jit::cache
