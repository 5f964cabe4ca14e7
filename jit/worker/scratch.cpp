#include "jit/worker/scratch.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "support/file.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace fs = std::filesystem;

Scratch::Scratch(const Places& places) {
  const char* preferred = std::getenv("TMPDIR");
  // Batch jobs often inherit a TMPDIR that exists only on the login node.
  const bool usable = preferred != nullptr && access(preferred, W_OK | X_OK) == 0;
  path_ = fs::absolute(usable ? preferred : "/tmp") / "kokkos-jit-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) throw_errno(path_);
  fs::current_path(path_);
  for (const auto& [name, target] : places) {
    if (!target.empty()) fs::create_symlink(target, name);
  }
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kokkos_jit::jit
