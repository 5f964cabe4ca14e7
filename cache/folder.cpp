#include "cache/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "cache/listing.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace kokkos_jit::cache {

std::string Folder::shard(const Key& key) const { return root_ + '/' + key.hex().substr(0, 2); }

std::string Folder::location(const Key& key) const {
  return concat(shard(key), '/', key.hex(), entry_suffix);
}

bool Folder::exists_and_is_trusted() {
  if (trust_ == Trust::chosen) return true;
  struct stat status = {};
  if (stat(root_.c_str(), &status) != 0) return false;
  if (status.st_uid != geteuid()) throw std::runtime_error(root_ + " belongs to another user");
  if ((status.st_mode & S_IWOTH) != 0) throw std::runtime_error("everyone can write to " + root_);
  trust_ = Trust::chosen;
  return true;
}

std::optional<std::string> Folder::read(const Key& key) {
  if (!exists_and_is_trusted()) return std::nullopt;
  const std::string path = location(key);
  // O_NONBLOCK: a FIFO under an entry's name must not hang the reader.
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ESTALE) return std::nullopt;
    throw_errno(path);
  }
  // One read holds a typical entry. The buffer grows with the bytes that arrive, never with a size
  // that the file claims.
  constexpr size_t typical = size_t{1} << 19;
  std::string bytes;
  while (file.read_more(bytes, std::max(typical, 8 * bytes.size())) &&
         bytes.size() < sealed_size(bytes)) {
  }
  return bytes;
}

std::vector<Key> Folder::keys(const Key* like) {
  std::vector<Key> found;
  if (!exists_and_is_trusted()) return found;
  const Listing listing = like != nullptr ? list_shard(shard(*like)) : list_cache(root_);
  if (!listing.error.empty()) throw std::runtime_error(listing.error);
  for (const Listed& file : listing.files) {
    if (file.suffix.empty() && (like == nullptr || same_name(file.key, *like)))
      found.push_back(file.key);
  }
  return found;
}

void Folder::prepare(const Key& key) {
  if (!exists_and_is_trusted()) {
    std::filesystem::create_directories(std::filesystem::path(root_).parent_path());
    mkdir(root_.c_str(), S_IRWXU);
    if (!exists_and_is_trusted()) throw_errno(root_);
  }
  std::filesystem::create_directories(shard(key));
}

void Folder::publish(const Key& key, std::string_view sealed) {
  prepare(key);
  AtomicFile file(location(key));
  file.write(sealed);
  file.commit();
}

void Folder::refresh(const Key& key) const {
  if (DIR* folder = opendir(shard(key).c_str())) closedir(folder);
}

}  // namespace kokkos_jit::cache
