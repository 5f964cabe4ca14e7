// The private folder that a compiler runs in, with a link for each place.
#pragma once

#include <string>

#include "jit/order.hpp"

namespace kokkos_jit::jit {

// Becomes the working folder of this process, and is removed at the end of its scope.
class Scratch {
 public:
  explicit Scratch(const Places& places);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  // How a compiler spells a path under the folder. It is absolute, as precompiled headers need,
  // and yet the same in every worker.
  static constexpr std::string_view prefix = "/proc/self/cwd/";

 private:
  std::string path_;
};

}  // namespace kokkos_jit::jit
