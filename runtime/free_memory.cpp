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

std::vector<std::string> lines_in(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return split(file ? file.read_all() : "", "\n");
}

// The rest of the first line in a kernel's file that starts with `prefix`.
std::string after(const std::string& path, std::string_view prefix) {
  for (const std::string& line : lines_in(path)) {
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  }
  return "";
}

std::optional<size_t> number_after(const std::string& path, std::string_view prefix = "") {
  const auto words = split(after(path, prefix), " ");
  return words.empty() ? std::nullopt : parse_number<size_t>(words[0]);
}

// The two versions of control groups differ only in names.
struct Controller {
  std::string_view name;  // in /proc/self/cgroup
  std::string_view folder;
  std::string_view limit;
  std::string_view used;  // in memory.stat; the page cache can be reclaimed, so it does not count
};

constexpr Controller controllers[] = {
    {"", "/sys/fs/cgroup", "/memory.max", "anon "},
    {"memory", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "total_rss "}};

// A line is "<number>:<controllers, with commas>:<group>".
std::string group_of(const std::string& root, const Controller& controller) {
  for (const std::string& line : lines_in(root + "/proc/self/cgroup")) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    const std::string names = replace_all(line.substr(first + 1, second - first - 1), ",", " ");
    if (names == controller.name || has_word(names, controller.name))
      return line.substr(second + 1);
  }
  return "";
}

}  // namespace

size_t free_host_memory(const std::string& root) {
  const size_t swap = number_after(root + "/proc/meminfo", "SwapFree:").value_or(0) * 1024;
  const auto available = number_after(root + "/proc/meminfo", "MemAvailable:");
  size_t free = available ? (*available * 1024) + swap : SIZE_MAX;
  for (const Controller& controller : controllers) {
    for (std::string group = group_of(root, controller) + '/'; !group.empty();) {
      group.erase(group.rfind('/'));
      const std::string folder = concat(root, controller.folder, group);
      if (const auto limit = number_after(concat(folder, controller.limit))) {
        const size_t used = number_after(folder + "/memory.stat", controller.used).value_or(0);
        free = std::min(free, *limit - std::min(*limit, used) + swap);
      }
    }
  }
  return free;
}

}  // namespace kokkos_jit
