#include "jit/record.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <set>

#include "cache/entry.hpp"
#include "support/file.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

// No recipe is larger, so a file is no record if this much of it holds none.
constexpr size_t largest_recipe = size_t{64} << 20;

// Where the next entry may begin; the file's size if nowhere.
size_t next_magic(const File& file, size_t from, size_t until) {
  const std::string_view magic(cache::entry_magic.data(), cache::entry_magic.size());
  constexpr size_t window = size_t{1} << 16;
  for (; from < until; from += window) {
    const size_t at = file.read_at(from, window + magic.size()).find(magic);
    if (at != std::string::npos) return from + at;
  }
  return file.size();
}

}  // namespace

void append_to_record(const std::string& path, const Request& request) {
  cache::Fields recipe = request.recipe;
  recipe.add("name", request.name);
  recipe.add("gpu", request.gpu);
  recipe.add_all("include", request.include_dirs);
  try {
    File file(path, O_WRONLY | O_CREAT | O_APPEND);
    // Appending alone is not atomic across NFS clients.
    flock(file.descriptor(), LOCK_EX);
    file.write(cache::seal({}, recipe));
    // A child that was forked just now would keep the lock through its copy of the file.
    flock(file.descriptor(), LOCK_UN);
    file.close();
  } catch (const std::exception& error) {
    log::warning("record", concat("cannot write KOKKOS_JIT_RECORD: ", error.what()));
  }
}

std::vector<cache::Fields> read_record(const std::string& path) {
  const File file(path, O_RDONLY);
  const size_t size = file.size();
  std::set<cache::Digest> seen;
  std::vector<cache::Fields> requests;
  std::string damage;
  for (size_t at = 0; at < size;) {
    const size_t claimed = cache::sealed_size(file.read_at(at, cache::entry_header_size));
    const std::string sealed =
        file.read_at(at, claimed <= largest_recipe ? claimed : cache::entry_header_size);
    try {
      cache::Fields recipe = cache::unseal({}, sealed);
      if (seen.insert(cache::Digest::of(sealed)).second) requests.push_back(std::move(recipe));
      at += sealed.size();
    } catch (const cache::Damaged& error) {
      // A writer that was killed leaves part of an entry, and later runs append after that.
      if (damage.empty()) damage = error.what();
      at = next_magic(file, at + 1, requests.empty() ? std::min(size, largest_recipe) : size);
    }
  }
  if (damage.empty()) return requests;
  if (requests.empty())
    throw cache::Damaged(concat(path, " is not a record of KOKKOS_JIT_RECORD: ", damage));
  log::warning(path, concat("skipping a damaged request in ", path, ": ", damage));
  return requests;
}

}  // namespace kokkos_jit::jit
