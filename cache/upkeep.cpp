#include "cache/upkeep.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "cache/bundle.hpp"
#include "cache/listing.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::cache {
namespace {

// Calls `visit(file, suffix)` for each regular file of ours.
template <class Visit>
void for_each_file(const std::string& root, const Visit& visit) {
  const Listing listing = list_cache(root);
  if (!listing.error.empty()) log::warning("listing", listing.error);
  for (const Listed& file : listing.files) {
    struct stat status = {};
    if (lstat(file.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    visit(Stored{file.key, file.path, static_cast<uint64_t>(status.st_size),
                 std::max(status.st_atime, status.st_mtime)},
          file.suffix);
  }
}

// There, replacing a file takes it from the jobs on other nodes that have it open.
bool exists_on_nfs(const std::string& path) {
  struct statfs about = {};
  return statfs(path.c_str(), &about) == 0 && about.f_type == NFS_SUPER_MAGIC;
}

}  // namespace

std::vector<Stored> stored_in(const std::string& root) {
  std::vector<Stored> entries;
  for_each_file(root, [&](Stored file, const std::string& suffix) {
    if (suffix.empty()) entries.push_back(std::move(file));
  });
  std::ranges::sort(entries, {}, &Stored::last_used);
  return entries;
}

Removed prune(const std::string& root, uint64_t capacity) {
  const std::time_t an_hour_ago = std::time(nullptr) - 3600;
  for_each_file(root, [&](const Stored& file, const std::string& suffix) {
    const bool is_leftover =
        suffix == Folder::lock_suffix || suffix.ends_with(AtomicFile::temporary_suffix);
    if (is_leftover && file.last_used < an_hour_ago) unlink(file.path.c_str());
  });

  const std::vector<Stored> entries = stored_in(root);
  uint64_t total = 0;
  for (const Stored& entry : entries) total += entry.size;
  Removed removed;
  for (const Stored& entry : entries) {
    if (capacity != 0 && total - removed.bytes <= capacity) break;
    if (unlink(entry.path.c_str()) != 0) continue;
    removed.entries += 1;
    removed.bytes += entry.size;
  }
  return removed;
}

void prune_after_publishing(const std::string& root, uint64_t capacity, const Key& key,
                            uint64_t size) {
  // Keys are random, so this lists the folder about 32 times for each `capacity` bytes written,
  // with no counter that nodes would have to share.
  const double draw = (key.bytes[14] * 256 + key.bytes[15]) / 65536.0;
  if (draw * static_cast<double>(capacity) < 32.0 * static_cast<double>(size))
    prune(root, capacity);
}

size_t export_bundle(Store& store, const std::string& path) {
  if (exists_on_nfs(path)) {
    throw std::runtime_error(concat(path,
                                    " is on NFS, where replacing it would take it from running "
                                    "jobs; export under a new name, or remove it first"));
  }
  std::map<Key, std::string> sealed;
  for (const Key& key : store.keys(nullptr, Store::Trouble::throws)) {
    const std::optional<Fields> entry = store.find(key);
    if (entry && (*entry)["for compilers"].empty()) sealed.try_emplace(key, seal(key, *entry));
  }
  AtomicFile file(path);
  file.write(Bundle::encode(sealed));
  file.commit();
  return sealed.size();
}

size_t import_bundle(const StoreOptions& options, const std::string& path) {
  Bundle bundle(File(path, O_RDONLY | O_NONBLOCK), path);
  std::map<Key, std::string> sealed;
  for (const Key& key : bundle.keys(nullptr)) {
    try {
      unseal(key, sealed[key] = bundle.read(key).value_or(""));
    } catch (const Damaged& damage) {
      throw Damaged(
          concat(bundle.location(key), " is damaged, so nothing was imported: ", damage.what()));
    }
  }
  if (options.folder.empty())
    throw std::runtime_error("there is no cache folder; set KOKKOS_JIT_CACHE_DIR");
  Folder folder(options.folder, options.trust);
  for (const auto& [key, bytes] : sealed) folder.publish(key, bytes);
  return sealed.size();
}

}  // namespace kokkos_jit::cache
