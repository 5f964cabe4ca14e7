#include "runtime/clients.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>

#include "kokkos_jit/interop/abi.hpp"
#include "runtime/lifecycle.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

struct Module {
  std::string path;
  std::vector<std::string_view> constants;  // its read-only segments
};

std::vector<Module> new_modules() {
  static std::set<const void*> seen;
  std::vector<Module> modules;
  const auto visit = [](dl_phdr_info* info, size_t /*size*/, void* found) {
    if (!seen.insert(info->dlpi_phdr).second) return 0;
    Module& module = static_cast<std::vector<Module>*>(found)->emplace_back();
    module.path = info->dlpi_name;
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & (PF_R | PF_W)) != PF_R) continue;
      module.constants.emplace_back(
          reinterpret_cast<const char*>(info->dlpi_addr + segment.p_vaddr), segment.p_filesz);
    }
    return 0;
  };
  dl_iterate_phdr(visit, &modules);
  return modules;
}

// The Kokkos that the module would call, or null.
const void* kokkos_of(const Module& module) {
  void* handle =
      dlopen(module.path.empty() ? nullptr : module.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  const void* found = dlsym(handle, "_ZN6Kokkos14is_initializedEv");
  dlclose(handle);
  return found;
}

// The first C string in [at, end) that begins with `prefix`, or `end`. A module built with
// AddressSanitizer has forbidden gaps between its constants, which memchr and memcmp would report.
[[gnu::no_sanitize_address]] const char* next_string(const char* at, const char* end,
                                                     const char* prefix, ptrdiff_t length) {
  for (; end - at > length; ++at) {
    if (at[1] != prefix[0] || at[0] != '\0') continue;
    ptrdiff_t same = 1;
    while (same < length && at[1 + same] == prefix[same]) ++same;
    if (same == length) return at + 1;
  }
  return end;
}

// The C strings in the module's constants that begin with `prefix`.
std::vector<std::string> strings_of(const Module& module, std::string_view prefix) {
  std::vector<std::string> found;
  for (const std::string_view bytes : module.constants) {
    const char* const end = bytes.data() + bytes.size();
    for (const char* at = bytes.data();
         (at = next_string(at, end, &prefix.front(), std::ssize(prefix))) != end;) {
      found.emplace_back(at, std::find(at, end, '\0'));
    }
  }
  return found;
}

Client read_client(const Module& module) {
  Client client = {module.path, {}, {}};
  const std::vector<std::string> internals = strings_of(module, "__pybind11_internals_v");
  if (internals.empty() || !strings_of(module, abi::PythonApi::capsule).empty()) return client;
  client.pybind11 = internals[0];
  for (const std::string& name : strings_of(module, "N6Kokkos")) {
    const std::unique_ptr<char, void (*)(void*)> plain(
        ::abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
    if (plain) client.types.insert(without_blanks(plain.get()));
  }
  return client;
}

}  // namespace

std::string without_blanks(std::string name) {
  std::erase(name, ' ');
  return name;
}

const std::vector<Client>& clients() {
  static auto* const known = new std::vector<Client>;
  for (const Module& module : new_modules()) {
    // Our own shims are no clients.
    const void* kokkos = module.path.starts_with("/proc/self/fd/") ? nullptr : kokkos_of(module);
    if (kokkos == nullptr) continue;
    if (kokkos != kokkos_identity()) {
      log::warning(
          "second Kokkos",
          concat(module.path,
                 " brings a second copy of Kokkos into this process, which kokkos-jit "
                 "has not started; build both against the one that `kokkos-jit info` names"));
    } else if (Client client = read_client(module); !client.pybind11.empty()) {
      known->push_back(std::move(client));
    }
  }
  return *known;
}

}  // namespace kokkos_jit
