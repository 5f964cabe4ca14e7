// A place that holds sealed entries.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cache/entry.hpp"

namespace kokkos_jit::cache {

class Layer {
 public:
  virtual ~Layer() = default;

  // The bytes under `key`, not yet verified. Takes no lock and writes nothing.
  virtual std::optional<std::string> read(const Key& key) = 0;
  // All keys, or those of the same name as `like`.
  virtual std::vector<Key> keys(const Key* like) = 0;
  // Where `key` is kept, for messages.
  virtual std::string location(const Key& key) const = 0;
};

}  // namespace kokkos_jit::cache
