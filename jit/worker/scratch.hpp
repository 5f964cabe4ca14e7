// The private folder that a compiler runs in, with a link for each place.
#pragma once

#include <string>

#include "jit/order.hpp"

namespace kokkos_jit::jit {

// Files in the folder. A user's #include "..." looks there first, so no name is an ordinary one.
inline constexpr const char* source_file = "kj-shim.cpp";
inline constexpr const char* prelude_file = "kj-prelude.hpp";
inline constexpr const char* precompiled_file = "kj-prelude.pch";
inline constexpr const char* bitcode_file = "kj-general.bc";
inline constexpr const char* specialized_file = "kj-special.bc";
inline constexpr const char* ptx_file = "kj-shim.ptx";  // nvcc names it after the source
inline constexpr const char* product_file = "kj-product";
inline constexpr const char* dependency_file = "kj-inputs.d";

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
