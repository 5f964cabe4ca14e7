#include "runtime/kernel/schedule.hpp"

#include <algorithm>

#include "runtime/lifecycle.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

// A kernel can always have this many, however many registers it uses.
constexpr int64_t block_threads = 256;

struct Nest {
  Nest(const Signature& signature, const Policy& policy, const jit::KernelOptions& options)
      : levels(policy.rank) {
    for (int n = 0; n < policy.rank; ++n)
      count *= extents[n] = policy.extent(nth_fastest_axis(signature.head, n));
    if (options.linearize && signature.on_device()) {
      levels = 1;
      extents[0] = count;
    }
  }

  int levels;
  int64_t count = 1;
  int64_t extents[max_rank];
};

bool has_mixed_layouts(const Signature& signature) {
  const Layout other = signature.head.left ? Layout::right : Layout::left;
  return std::ranges::any_of(signature.types, [&](const ArgumentType& type) {
    return type.view.rank == signature.head.rank && type.view.layout == other;
  });
}

void cut(Schedule& schedule, const Nest& nest, int n, int64_t size) {
  schedule.tile[n] = nest.extents[n] > std::max(size, small_extent) ? size : uncut;
}

void block_for_cache(Schedule& schedule, const Nest& nest, const Signature& signature) {
  if (has_mixed_layouts(signature)) {
    cut(schedule, nest, 0, 64);
    cut(schedule, nest, nest.levels - 1, 64);
  } else if (nest.levels >= 3) {
    // A few planes of a stencil then stay in the second cache while the slowest index moves on.
    constexpr int64_t plane = 8192;
    cut(schedule, nest, 1, std::max<int64_t>(16, plane / std::max<int64_t>(nest.extents[0], 1)));
  }
}

// Fills a block from the fastest dimension up, `width` at most along that one.
void shape_block(Schedule& schedule, const Nest& nest, int64_t width, int64_t threads) {
  const int last = std::min(nest.levels, 3) - 1;
  for (int n = 0; n <= last; ++n) {
    const int64_t extent = std::max<int64_t>(nest.extents[n], 1);
    const int64_t most = n == 0 && last > 0 && extent > 2 * width ? width : threads;
    schedule.tile[n] = std::min(extent, most);
    threads /= schedule.tile[n];
  }
}

void schedule_device(Schedule& schedule, const Nest& nest, const Signature& signature, int levels) {
  shape_block(schedule, nest, has_mixed_layouts(signature) ? 16 : 64, block_threads);
  // Only as long as there are threads enough to fill the device.
  constexpr int64_t busy = int64_t{1} << 19;
  schedule.depth = levels == 0 || nest.count < 4 * busy ? 1
                   : levels == 1                        ? (nest.levels >= 3 ? 8 : 4)
                                                        : 16;
}

struct Candidates {
  using Sizes = std::vector<int64_t>;

  void add(const Schedule& schedule) {
    if (std::ranges::find(all, schedule) == all.end()) all.push_back(schedule);
  }

  void vary_teams(Schedule other, bool on_device) {
    for (const int64_t size : !on_device   ? Sizes{1, 2, host_threads()}
                              : aggressive ? Sizes{8, 16, 32, 64, 128, 256, 512}
                                           : Sizes{32, 128, 256}) {
      other.team_size = static_cast<int32_t>(size);
      add(other);
    }
  }

  void vary_blocks(Schedule other, const Nest& nest) {
    for (const int64_t threads : aggressive ? Sizes{64, 128, 256} : Sizes{256}) {
      for (const int64_t width : aggressive ? Sizes{16, 32, 64, 128} : Sizes{32, 128}) {
        for (const int64_t depth : aggressive ? Sizes{1, 4, 8, 16, 32} : Sizes{1, 4, 16}) {
          shape_block(other, nest, width, threads);
          other.depth = static_cast<int32_t>(depth);
          add(other);
        }
      }
    }
  }

  void vary_tiles(Schedule other, const Nest& nest) {
    for (const int64_t width : aggressive ? Sizes{uncut, 512, 128, 64} : Sizes{uncut}) {
      for (const int64_t height :
           aggressive ? Sizes{uncut, 4, 8, 16, 32, 64, 128} : Sizes{uncut, 8, 16, 64}) {
        cut(other, nest, 0, width);
        cut(other, nest, 1, height);
        add(other);
      }
    }
  }

  std::vector<Schedule> all;
  bool aggressive;
};

}  // namespace

Schedule default_schedule(const Signature& signature, const Policy& policy,
                          const jit::KernelOptions& options) {
  const bool on_device = signature.on_device();
  Schedule schedule = {{}, 1, policy.has_teams ? static_cast<int32_t>(policy.teams.size) : 0};
  std::ranges::fill(schedule.tile, on_device ? 1 : uncut);
  if (policy.has_teams || (!on_device && policy.rank == 1)) return schedule;

  const Nest nest(signature, policy, options);
  if (on_device) {
    schedule_device(schedule, nest, signature, options.block_levels());
  } else if (options.block_levels() > 0) {
    block_for_cache(schedule, nest, signature);
    schedule.depth = options.block_levels();
  }
  if (signature.head.pattern == Pattern::scan || (!policy.has_tile && options.tile.empty()))
    return schedule;
  for (int n = 0; n < std::min(nest.levels, on_device ? 3 : max_rank); ++n) {
    const bool listed = n < std::ssize(options.tile);
    schedule.tile[n] = policy.has_tile ? policy.tile[nth_fastest_axis(signature.head, n)]
                       : listed        ? options.tile[n]
                       : on_device     ? 1
                                       : uncut;
  }
  const int64_t threads = schedule.tile[0] * schedule.tile[1] * (on_device ? schedule.tile[2] : 0);
  if (on_device && threads > 1024) {
    throw std::invalid_argument(
        concat("the tile has ", threads, " threads, but the limit of a GPU's block is 1024"));
  }
  return schedule;
}

std::vector<Schedule> alternatives(const Schedule& usual, const Signature& signature,
                                   const Policy& policy, const jit::KernelOptions& options,
                                   bool aggressive) {
  Candidates candidates = {{usual}, aggressive};
  if (policy.has_tile || !options.tile.empty() || usual.team_size != 0 ||
      signature.head.pattern == Pattern::scan)
    return candidates.all;

  const Nest nest(signature, policy, options);
  if (policy.has_teams) {
    candidates.vary_teams(usual, signature.on_device());
  } else if (signature.on_device()) {
    candidates.vary_blocks(usual, nest);
  } else if (nest.levels > 1) {
    candidates.vary_tiles(usual, nest);
  }
  return candidates.all;
}

std::string Schedule::text(const Signature& signature) const {
  if (signature.head.teams)
    return team_size == 0 ? "teams of Kokkos's choice" : concat("teams of ", team_size);
  std::vector<std::string> sides;
  sides.reserve(signature.head.rank);
  for (int n = 0; n < signature.head.rank; ++n)
    sides.push_back(tile[n] == uncut ? "all" : concat(tile[n]));
  const char* order = signature.head.left ? ", first index fastest" : ", last index fastest";
  return signature.on_device()
             ? concat("blocks of ", join(sides, "x"), " threads, iterations per thread: ", depth,
                      order)
             : concat("tiles of ", join(sides, "x"), depth > 1 ? " in sub-blocks" : "", order);
}

}  // namespace kokkos_jit::kernel
