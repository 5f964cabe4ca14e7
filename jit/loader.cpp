#include "jit/loader.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <filesystem>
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
  // A debugger opens this path too, and "self" would be the debugger. In a pid namespace, getpid
  // may not be the number that /proc uses.
  std::string path = concat("/proc/", std::filesystem::read_symlink("/proc/self").string(), "/fd/");
  for (unsigned bits = serial++; bits != 0; bits >>= 1) path += (bits & 1) != 0 ? "./" : "/";
  return concat(path, descriptor);
}

const link_map& map_of(void* library) {
  link_map* map = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, &map);
  return *map;
}

// What a shim asks the dynamic loader for: the library's soname, or else its file's name.
std::string linked_name(void* library, const std::string& path) {
  const link_map& map = map_of(library);
  uintptr_t strings = 0;
  uintptr_t soname = 0;
  for (const auto* item = map.l_ld; item->d_tag != DT_NULL; ++item) {
    if (item->d_tag == DT_STRTAB) strings = item->d_un.d_ptr;
    if (item->d_tag == DT_SONAME) soname = item->d_un.d_val;
  }
  // Only some loaders relocate this table.
  if (strings < map.l_addr) strings += map.l_addr;
  return soname != 0 ? reinterpret_cast<const char*>(strings + soname) : name_of(path);
}

// The dynamic loader gives each name to the first library that had it.
void require_bound(const std::string& path) {
  if (!path.starts_with('/') || path.ends_with(".a")) return;
  // The loader would also answer a link's path with the file that it pointed to at first.
  void* wanted = dlopen(std::filesystem::weakly_canonical(path).c_str(), RTLD_LAZY);
  if (wanted == nullptr) return;
  const std::string name = linked_name(wanted, path);
  void* bound = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (bound != nullptr && bound != wanted) {
    throw std::runtime_error(concat("it needs ", path, ", but in this process ", name, " is ",
                                    map_of(bound).l_name,
                                    "; give one of them another file name and soname"));
  }
}

}  // namespace

std::string replaced_library(const std::vector<std::string>& libraries) {
  if (libraries.empty()) return "";
  constexpr std::string_view mark = " (deleted)";
  for (const std::string& line : split(read_file("/proc/self/maps"), "\n")) {
    if (!line.ends_with(mark) || line.find('/') == std::string::npos) continue;
    std::string file = line.substr(0, line.size() - mark.size()).substr(line.find('/'));
    for (const std::string& library : libraries) {
      if (library.starts_with('/') ? std::filesystem::weakly_canonical(library) == file
                                   : name_of(file).starts_with(concat("lib", library, ".so")))
        return file;
    }
  }
  return "";
}

void share_kokkos() {
  dlopen(installed(build.kokkos_library).c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

const void* load(const cache::Fields& entry, const std::vector<std::string>& libraries) {
  if (!entry["uses Kokkos"].empty()) {
    share_kokkos();
    // A shim holds no path, so that it can move. It finds this library by its name, once loaded.
    dlopen((folder_of(installed(build.kokkos_library)) + "/libkokkoscontainers.so").c_str(),
           RTLD_NOW);
  }
  const File copy = File::in_memory("kokkos-jit-shim", entry["product"]);
  void* handle = dlopen(fresh_path(copy.descriptor()).c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* code = handle != nullptr ? dlsym(handle, "kokkos_jit_entry") : nullptr;
  if (code == nullptr) throw std::runtime_error(concat("it cannot be loaded: ", dlerror()));
  for (const std::string& library : libraries) require_bound(library);
  const auto* features = static_cast<const char*>(dlsym(handle, "kokkos_jit_features"));
  if (const std::string lacking = missing_feature(features != nullptr ? features : "");
      !lacking.empty()) {
    throw std::runtime_error(
        concat("it needs ", lacking, ", which this CPU lacks; see KOKKOS_JIT_ARCH"));
  }
  return code;
}

}  // namespace kokkos_jit::jit
