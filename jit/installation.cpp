#include "jit/installation.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "support/text.hpp"

namespace kokkos_jit::jit {

std::string package_folder() {
  static const std::string* const folder = [] {
    Dl_info info = {};
    dladdr(&build, &info);
    return new std::string(std::filesystem::absolute(info.dli_fname).parent_path());
  }();
  return *folder;
}

std::string installed(std::string_view path) {
  return path.starts_with("./") ? concat(package_folder(), path.substr(1)) : std::string(path);
}

}  // namespace kokkos_jit::jit
