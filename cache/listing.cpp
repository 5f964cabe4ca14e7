#include "cache/listing.hpp"

#include <filesystem>

#include "cache/folder.hpp"
#include "support/text.hpp"

namespace kokkos_jit::cache {
namespace {

namespace fs = std::filesystem;

template <class Visit>
void for_each_in(const fs::path& folder, Listing& listing, const Visit& visit) {
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    visit(*at);
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    listing.error = concat("cannot list ", folder.string(), ": ", error.message());
}

void add_shard(const fs::path& shard, Listing& listing) {
  for_each_in(shard, listing, [&](const fs::directory_entry& file) {
    const std::string name = file.path().filename();
    const size_t end = name.find(Folder::entry_suffix);
    const std::optional<Key> key = Digest::from_hex(name.substr(0, end));
    if (end != std::string::npos && key && name.starts_with(shard.filename().string()))
      listing.files.push_back({*key, file.path(), name.substr(end + Folder::entry_suffix.size())});
  });
}

}  // namespace

Listing list_cache(const std::string& root) {
  Listing listing;
  for_each_in(root, listing, [&](const fs::directory_entry& shard) {
    const std::string digits = shard.path().filename();
    std::error_code vanished;
    if (digits.size() == 2 && digits.find_first_not_of("0123456789abcdef") == std::string::npos &&
        !shard.is_symlink(vanished))
      add_shard(shard.path(), listing);
  });
  return listing;
}

Listing list_shard(const std::string& shard) {
  Listing listing;
  add_shard(shard, listing);
  return listing;
}

}  // namespace kokkos_jit::cache
