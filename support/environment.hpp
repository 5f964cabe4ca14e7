// The environment variables as they were when this was made.
//
// Python's `os.environ` moves the real ones with no lock, so a background thread must not read
// them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kokkos_jit {

class Environment {
 public:
  static Environment now();

  // Empty if it is not set.
  std::string operator[](std::string_view name) const;
  // For `exec`: pointers into this object, and then null.
  std::vector<char*> pointers() const;

 private:
  Environment() = default;

  std::vector<std::string> assignments_;
};

}  // namespace kokkos_jit
