#include "jit/loader.hpp"

#include <dlfcn.h>

#include <atomic>
#include <stdexcept>
#include <string>

#include "jit/cpu.hpp"
#include "jit/installation.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

// dlopen answers a path that it has seen with the library that it loaded then, and descriptors are
// reused. Spelling a serial number in "/" and "./" makes each path new without keeping files open.
std::string fresh_path(int descriptor) {
  static std::atomic<unsigned> serial = 1;
  std::string path = "/proc/self/fd/";
  for (unsigned bits = serial++; bits != 0; bits >>= 1) path += (bits & 1) != 0 ? "./" : "/";
  return concat(path, descriptor);
}

}  // namespace

void share_kokkos() {
  dlopen(installed(build.kokkos_library).c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

const void* load(const cache::Fields& entry) {
  if (!entry["uses Kokkos"].empty()) share_kokkos();
  const File copy = File::in_memory("kokkos-jit-shim", entry["product"]);
  void* handle = dlopen(fresh_path(copy.descriptor()).c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* code = handle != nullptr ? dlsym(handle, "kokkos_jit_entry") : nullptr;
  if (code == nullptr) throw std::runtime_error(concat("it cannot be loaded: ", dlerror()));
  const auto* features = static_cast<const char*>(dlsym(handle, "kokkos_jit_features"));
  if (const std::string lacking = missing_feature(features != nullptr ? features : "");
      !lacking.empty()) {
    throw std::runtime_error(
        concat("it needs ", lacking, ", which this CPU lacks; see KOKKOS_JIT_ARCH"));
  }
  return code;
}

}  // namespace kokkos_jit::jit
