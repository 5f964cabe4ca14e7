#include "cache/bundle.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <system_error>

#include "support/text.hpp"

namespace kokkos_jit::cache {
namespace {

constexpr std::array<char, 8> bundle_magic = {'K', 'J', 'B', 'U', 'N', 'D', 'L', 'E'};

struct BundleHeader {
  std::array<char, 8> magic;
  uint64_t version;
  uint64_t count;
  uint64_t size;
  Digest checksum;
};
static_assert(sizeof(BundleHeader) == 48, "the bundle header changed: raise bundle_version");

template <class Item>
std::string_view bytes_of(const Item* items, size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(Item)};
}

}  // namespace

Bundle::Bundle(File file, std::string path) : file_(std::move(file)), path_(std::move(path)) {
  const auto damaged = [&](const std::string& why) {
    return Damaged(concat(path_, " is not a usable bundle: ", why));
  };
  BundleHeader header = {};
  const size_t size = file_.size();
  if (file_.read_at(0, sizeof header).copy(reinterpret_cast<char*>(&header), sizeof header) <
          sizeof header ||
      header.magic != bundle_magic) {
    throw damaged("it does not begin like one");
  }
  if (header.version != bundle_version) {
    throw damaged(concat("its format version is ", header.version, ", and this kokkos-jit reads ",
                         bundle_version));
  }
  if (header.size != size || header.count > (size - sizeof header) / sizeof(Slot))
    throw damaged("its size is wrong");

  // The index is checked as it is read, so that a false count costs no memory.
  constexpr uint64_t slots_at_once = 1 << 16;
  uint64_t end = sizeof header + (header.count * sizeof(Slot));
  for (size_t i = 0; i < header.count; ++i) {
    if (i == slots_.size()) {
      const size_t more = std::min(slots_at_once, header.count - i);
      slots_.resize(i + more);
      file_.read_at(sizeof header + (i * sizeof(Slot)), more * sizeof(Slot))
          .copy(reinterpret_cast<char*>(&slots_[i]), more * sizeof(Slot));
    }
    const Slot& slot = slots_[i];
    if (slot.offset != end || slot.size > size - end || (i > 0 && slots_[i - 1].key >= slot.key))
      throw damaged("its index is out of order");
    end += slot.size;
  }
  if (Digest::of(bytes_of(slots_.data(), slots_.size())) != header.checksum)
    throw damaged("its index is garbled");
  if (end != size) throw damaged("its index does not cover it");
}

std::optional<std::string> Bundle::read(const Key& key) {
  const auto slot = std::ranges::lower_bound(slots_, key, {}, &Slot::key);
  if (slot == slots_.end() || slot->key != key) return std::nullopt;
  try {
    // A large entry must begin like one before memory is spent on it.
    if (slot->size > (size_t{64} << 20) &&
        sealed_size(file_.read_at(slot->offset, entry_header_size)) != slot->size)
      throw Damaged("its size is wrong");
    return file_.read_at(slot->offset, slot->size);
  } catch (const std::system_error& error) {
    // On NFS, a file that another node replaces is gone even for those who have it open.
    if (error.code().value() != ESTALE) throw;
    const Bundle anew(File(path_, O_RDONLY), path_);
    const auto moved = std::ranges::find(anew.slots_, key, &Slot::key);
    if (moved == anew.slots_.end()) return std::nullopt;
    return anew.file_.read_at(moved->offset, moved->size);
  }
}

std::vector<Key> Bundle::keys(const Key* like) {
  std::vector<Key> found;
  for (const Slot& slot : slots_) {
    if (like == nullptr || same_name(slot.key, *like)) found.push_back(slot.key);
  }
  return found;
}

std::string Bundle::location(const Key& key) const { return concat(key.hex(), " in ", path_); }

std::string Bundle::encode(const std::map<Key, std::string>& sealed) {
  std::vector<Slot> slots;
  uint64_t end = sizeof(BundleHeader) + (sealed.size() * sizeof(Slot));
  for (const auto& [key, bytes] : sealed) {
    slots.push_back({key, end, bytes.size()});
    end += bytes.size();
  }
  const std::string_view index = bytes_of(slots.data(), slots.size());
  const BundleHeader header = {bundle_magic, bundle_version, slots.size(), end, Digest::of(index)};
  std::string whole = concat(bytes_of(&header, 1), index);
  whole.reserve(end);
  for (const auto& [key, bytes] : sealed) whole += bytes;
  return whole;
}

}  // namespace kokkos_jit::cache
