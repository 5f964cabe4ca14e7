#include "runtime/free_memory.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "support/file.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

// The rest of the first line in a kernel's file that starts with `prefix`.
std::string after(const std::string& path, std::string_view prefix) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  for (const std::string& line : split(file ? file.read_all() : "", "\n")) {
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  }
  return "";
}

std::optional<size_t> number_after(const std::string& path, std::string_view prefix = "") {
  const auto words = split(after(path, prefix), " ");
  return words.empty() ? std::nullopt : parse_number<size_t>(words[0]);
}

}  // namespace

size_t free_host_memory() {
  const size_t swap = number_after("/proc/meminfo", "SwapFree:").value_or(0) * 1024;
  const auto available = number_after("/proc/meminfo", "MemAvailable:");
  size_t free = available ? (*available * 1024) + swap : SIZE_MAX;
  for (std::string group = after("/proc/self/cgroup", "0::") + '/'; !group.empty();) {
    group.erase(group.rfind('/'));
    const std::string folder = "/sys/fs/cgroup" + group;
    if (const auto limit = number_after(folder + "/memory.max")) {
      const size_t used = number_after(folder + "/memory.stat", "anon ").value_or(0);
      free = std::min(free, *limit - std::min(*limit, used) + swap);
    }
  }
  return free;
}

}  // namespace kokkos_jit
