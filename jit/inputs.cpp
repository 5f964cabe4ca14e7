#include "jit/inputs.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <system_error>
#include <unordered_map>

#include "cache/digest.hpp"
#include "support/file.hpp"
#include "support/fork_safe.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

struct Stamp {
  int64_t size = 0;
  int64_t modified = 0;
  int64_t touched = 0;  // also by mv and cp -p, which keep `modified`

  std::string text() const { return concat(size, ':', modified); }
};

std::optional<Stamp> stamp_of(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  const auto nanoseconds = [](timespec time) {
    return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
  };
  return Stamp{status.st_size, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

constexpr const char* unreadable = "unreadable";
constexpr const char* present = "present";

std::string presence_of(const std::string& path) {
  return access(path.c_str(), R_OK) == 0 ? present : unreadable;
}

std::string digest_of(const std::string& path) {
  try {
    return cache::Digest::of(read_file(path)).hex();
  } catch (const std::system_error&) {
    return unreadable;
  }
}

bool is_program(const std::string& path) {
  return path == place::compiler || path == place::clang || path == place::nvcc;
}

// In place of a stamp, for a file that may be edited at any time and is always read.
constexpr std::string_view users = "user";
// The same for one outside the user's folders, which a node that cannot compile need not have.
constexpr std::string_view named = "named";

// An input is stored as "<stamp> <digest> <path>".
struct Input {
  explicit Input(const std::string& line) {
    const size_t first = line.find(' ');
    const size_t second = line.find(' ', first + 1);
    stamp = line.substr(0, first);
    digest = line.substr(first + 1, second - first - 1);
    path = line.substr(second + 1);
  }

  std::string stamp;
  std::string digest;
  std::string path;
};

// The stamp is a shortcut, and the bytes decide: a copied environment keeps its hits. Compilers are
// too large to read, so their stamp decides.
bool installed_file_is_unchanged(const Input& input, const std::string& file) {
  const std::optional<Stamp> stamp = stamp_of(file);
  if (!stamp || stamp->text() == input.stamp) return true;
  return !is_program(input.path) && digest_of(file) == input.digest;
}

// Shims share nearly all of their inputs, so a process asks about each of them once.
struct Verdicts : std::unordered_map<std::string, bool> {};

bool is_unchanged(const std::string& line, const Places& places, bool can_compile) {
  // Where nothing could be rebuilt, a large job is spared most questions to the file system.
  if (!can_compile && !line.starts_with(users)) return true;
  const Input input(line);
  const std::string file = resolve(places, input.path);
  if (is_chosen_input(line)) {
    const bool was_read = input.digest != present && input.digest != unreadable;
    const std::string digest = was_read ? digest_of(file) : presence_of(file);
    return digest == input.digest || (digest == unreadable && !can_compile);
  }
  const std::string question = line + file;
  if (const auto verdicts = lock_global<Verdicts>(); verdicts->contains(question)) {
    return verdicts->at(question);
  }
  const bool unchanged = installed_file_is_unchanged(input, file);
  lock_global<Verdicts>()->emplace(question, unchanged);
  return unchanged;
}

std::string assignment(const Order& order, const std::string& name) {
  return concat(name, '=', order.environment[name]);
}

bool has_its_compiler(const cache::Fields& entry, const Places& places) {
  return std::ranges::all_of(entry.all("input"), [&](const std::string& line) {
    const std::string path = Input(line).path;
    return !is_program(path) || stamp_of(resolve(places, path));
  });
}

// The name of a file or a variable; empty if the entry is current.
std::string first_change(const cache::Fields& entry, const Order& order) {
  const bool can_compile = order.settings->mode() != Mode::never;
  const Places places = order.places();
  for (const auto& [name, line] : entry) {
    if (name == "input" && !is_unchanged(line, places, can_compile))
      return resolve(places, Input(line).path);
    // A node that cannot compile has no reason to load the modules of the one that did.
    if (name == "variable" && can_compile) {
      std::string variable = line.substr(0, line.find('='));
      if (line != assignment(order, variable) && has_its_compiler(entry, places)) return variable;
    }
  }
  return "";
}

}  // namespace

bool belongs_to_user(const Places& places, const std::string& path) {
  if (path.starts_with(place::include) || path.starts_with(place::library)) return true;
  if (!path.starts_with('/') || path.starts_with("/usr/include/") || path.starts_with("/usr/lib/"))
    return false;
  return std::ranges::none_of(
      std::array{place::compiler, place::clang, place::nvcc}, [&](const char* program) {
        const std::string prefix = folder_of(folder_of(places.at(program)));
        return prefix.size() > std::string_view("/usr").size() && path.starts_with(prefix + '/');
      });
}

bool record_input(cache::Fields& entry, const Places& places, const std::string& path, Use use,
                  int64_t since) {
  const std::string file = resolve(places, path);
  const std::string digest = use == Use::tried  ? presence_of(file)
                             : is_program(path) ? "-"
                                                : digest_of(file);
  const Stamp stamp = stamp_of(file).value_or(Stamp());
  const bool was_read = digest != present && digest != unreadable;
  const bool is_users = belongs_to_user(places, path) && (was_read || !path.starts_with('/'));
  entry.add("input", concat(is_users                 ? std::string(users)
                            : use == Use::brought_in ? stamp.text()
                                                     : std::string(named),
                            ' ', digest, ' ', path));
  // A time in the future is a wrong clock, not an edit.
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const auto is_meanwhile = [&](int64_t time) { return since <= time && time <= now.count(); };
  return !is_meanwhile(stamp.modified) && !is_meanwhile(stamp.touched);
}

void record_variable(cache::Fields& entry, const Order& order, const std::string& name) {
  entry.add("variable", assignment(order, name));
}

bool is_chosen_input(const std::string& record) {
  return record.starts_with(users) || record.starts_with(named);
}

std::string users_inputs_digest(const cache::Fields& entry) {
  std::string records;
  for (const auto& [name, line] : entry) {
    if (name == "input" && is_chosen_input(line)) records += line;
  }
  return cache::Digest::of(records).hex();
}

std::string input_path(const std::string& record) { return Input(record).path; }

std::optional<std::string> InputVersions::admit(const cache::Fields& entry) {
  auto digests = digests_;
  for (const std::string& line : entry.all("input")) {
    const Input input(line);
    std::string& seen = digests.try_emplace(input.path, input.digest).first->second;
    // A file that was only looked for fits any content.
    if (seen == present && input.digest != unreadable) seen = input.digest;
    if (seen != input.digest && (input.digest != present || seen == unreadable)) return input.path;
  }
  digests_ = std::move(digests);
  return std::nullopt;
}

std::optional<cache::Fields> find_current(cache::Store& store, const Order& order,
                                          std::string* stale) {
  const auto is_current = [&](const cache::Fields& entry) {
    const std::string change = first_change(entry, order);
    if (stale != nullptr && !change.empty()) *stale = change + " has changed";
    return change.empty();
  };
  const cache::Key key = order.key();
  std::optional<cache::Fields> found = store.find(key, is_current);
  if (found || order.request.include_dirs.empty()) return found;

  for (const cache::Key& other : store.keys(&key)) {
    if (other == key || !cache::are_siblings(other, key)) continue;
    std::optional<cache::Fields> sibling = store.find(other, is_current);
    if (!sibling) continue;
    if (order.settings->mode() != Mode::never) return sibling;
    // Headers that are absent fit every sibling.
    if (found && users_inputs_digest(*found) != users_inputs_digest(*sibling)) {
      if (stale != nullptr)
        *stale =
            "it was compiled in several other folders, and its headers are not here to tell which "
            "is meant";
      return std::nullopt;
    }
    found = std::move(sibling);
  }
  return found;
}

}  // namespace kokkos_jit::jit
