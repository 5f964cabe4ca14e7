#include "runtime/device_blocks.hpp"

#include <algorithm>
#include <deque>

#include "kokkos_jit/move/word.hpp"
#include "runtime/device.hpp"
#include "support/fork_safe.hpp"

namespace kokkos_jit::device_blocks {
namespace {

constexpr size_t most_blocks = 64;

// Other libraries cannot have what is kept here, so it is a small share.
size_t most_bytes() {
  static const size_t bytes = device::total_memory() / 64;
  return bytes;
}

// The driver's own granularity.
size_t rounded(size_t bytes) { return move::round_up<size_t>(std::max<size_t>(bytes, 1), 512); }

struct Block {
  Space space;
  void* data;
  size_t bytes;
};

struct Kept {
  void* take(Space space, size_t size) {
    const auto found = std::ranges::find_if(
        blocks, [&](const Block& block) { return block.space == space && block.bytes == size; });
    if (found == blocks.end()) return nullptr;
    void* const data = found->data;
    bytes -= size;
    blocks.erase(found);
    return data;
  }

  void trim(size_t count) {
    for (; blocks.size() > count || bytes > limit; blocks.pop_back()) {
      device::free(blocks.back().space, blocks.back().data);
      bytes -= blocks.back().bytes;
    }
  }

  std::deque<Block> blocks;  // the latest first
  size_t bytes = 0;
  size_t limit = 0;
};

void* reuse(Space space, size_t size) {
  const size_t limit = most_bytes();
  const auto kept = lock_global<Kept>();
  kept->limit = limit;
  return kept->take(space, size);
}

}  // namespace

void* take(Space space, size_t bytes) {
  device::require_usable();
  const size_t size = rounded(bytes);
  if (void* data = reuse(space, size)) {
    // Not earlier: another thread could enqueue work on a block and give it back in between.
    device::fence();
    return data;
  }
  if (void* data = device::allocate(space, size)) return data;
  free_all();
  return device::allocate(space, size);
}

void give_back(Space space, void* data, size_t bytes) noexcept {
  const size_t size = rounded(bytes);
  const auto kept = lock_global<Kept>();
  if (size > kept->limit) return device::free(space, data);
  kept->blocks.push_front({space, data, size});
  kept->bytes += size;
  kept->trim(most_blocks);
}

void free_all() noexcept { lock_global<Kept>()->trim(0); }

}  // namespace kokkos_jit::device_blocks
