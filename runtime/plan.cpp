#include "runtime/plan.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace kokkos_jit {
namespace {

struct Axis {
  int64_t extent;
  int64_t dst;
  int64_t src;
};

// The axes that are not yet in a group, by rising stride in the destination.
class Pool {
 public:
  // Drops axes of one element, turns those that run backwards in the destination, and fuses
  // neighbours that are one run on both sides.
  Pool(abi::Plan& plan, const View& dst, const int64_t* src_strides, int src_size) {
    for (int k = dst.rank() - 1; k >= 0; --k) {
      Axis axis = {dst.extents[k], dst.strides[k], src_strides[k]};
      if (axis.extent == 1) continue;
      if (axis.dst < 0) {
        plan.dst =
            static_cast<char*>(plan.dst) + ((axis.extent - 1) * axis.dst * dst.element_size());
        plan.src = static_cast<const char*>(plan.src) + ((axis.extent - 1) * axis.src * src_size);
        axis = {axis.extent, -axis.dst, -axis.src};
      }
      int at = count_++;
      for (; at > 0 && axes_[at - 1].dst > axis.dst; --at) axes_[at] = axes_[at - 1];
      axes_[at] = axis;
    }
    if (count_ == 0) axes_[count_++] = {1, 1, 0};
    for (int k = count_ - 1; k > 0; --k) {
      Axis& inner = axes_[k - 1];
      if (axes_[k].dst == inner.dst * inner.extent && axes_[k].src == inner.src * inner.extent) {
        inner.extent *= take(k).extent;
      }
    }
  }

  int size() const { return count_; }
  const Axis& operator[](int k) const { return axes_[k]; }

  Axis take(int k) {
    const Axis taken = axes_[k];
    for (--count_; k < count_; ++k) axes_[k] = axes_[k + 1];
    return taken;
  }

  // Of the axes from `first` on, the one that runs fastest in the source, or -1.
  int fastest_in_source(int first) const {
    int best = -1;
    for (int k = first; k < count_; ++k) {
      if (axes_[k].src == 0) continue;
      if (best < 0 || std::abs(axes_[k].src) < std::abs(axes_[best].src)) best = k;
    }
    return best;
  }

  // The axis whose stride on `side` is `stride`, or -1.
  int with_stride(int64_t Axis::* side, int64_t stride) const {
    for (int k = 0; k < count_; ++k) {
      if (axes_[k].*side == stride) return k;
    }
    return -1;
  }

 private:
  Axis axes_[max_rank];
  int count_ = 0;
};

void add(abi::Axes& group, const Axis& axis) {
  group.extents[group.rank] = axis.extent;
  group.dst[group.rank] = axis.dst;
  group.src[group.rank++] = axis.src;
  group.count *= axis.extent;
}

// Line by line, a source that runs another way would waste most of each cache line that it loads.
bool should_transpose(const Pool& pool, int size) {
  const int fastest = pool.fastest_in_source(1);
  if (fastest < 0) return false;
  if (std::abs(pool[fastest].src) < std::abs(pool[0].src)) return true;
  return pool[0].extent * size < 64 && fastest != 1 && pool[0].src != 0;
}

// Lengthens the runs on both sides in turn, so that few tiles are ragged even where every extent
// is small.
void grow_runs(abi::Plan& plan, Pool& pool) {
  constexpr int64_t long_enough = 4096;
  for (;;) {
    const int along_row = plan.row.count < long_enough
                              ? pool.with_stride(&Axis::dst, plan.row.count * plan.row.dst[0])
                              : -1;
    const int along_column =
        plan.column.count < long_enough
            ? pool.with_stride(&Axis::src, plan.column.count * plan.column.src[0])
            : -1;
    if (along_row >= 0 && (along_column < 0 || plan.row.count <= plan.column.count)) {
      add(plan.row, pool.take(along_row));
    } else if (along_column >= 0) {
      add(plan.column, pool.take(along_column));
    } else {
      return;
    }
  }
}

// Below this, source and destination fit the last cache together.
int64_t streaming_bytes() {
  static const int64_t bytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE) / 2, 4 << 20, 16 << 20);
  return bytes;
}

void group_axes(abi::Plan& plan, const View& dst, const int64_t* src_strides, int src_size,
                Transposing transposing) {
  plan.dst = dst.data;
  plan.streams = dst.bytes() >= streaming_bytes();
  for (abi::Axes* group : {&plan.row, &plan.column, &plan.outer}) {
    group->count = 1;
    group->rank = 0;
  }
  Pool pool(plan, dst, src_strides, src_size);
  plan.transposes = transposing == Transposing::if_faster && should_transpose(pool, src_size);
  add(plan.row, pool.take(0));
  if (plan.transposes) {
    add(plan.column, pool.take(pool.fastest_in_source(0)));
    grow_runs(plan, pool);
  }
  for (int k = 0; k < pool.size(); ++k) add(plan.transposes ? plan.outer : plan.column, pool[k]);
}

}  // namespace

void plan_copy(abi::Plan& plan, const View& dst, const View& src, Transposing transposing) {
  plan.src = src.data;
  plan.src_end = src.footprint().second;
  plan.fills = false;
  group_axes(plan, dst, src.strides, src.element_size(), transposing);
}

void plan_fill(abi::Plan& plan, const View& dst, const void* value) {
  constexpr int64_t nowhere[max_rank] = {};
  plan.src = plan.src_end = value;
  plan.fills = true;
  group_axes(plan, dst, nowhere, 0, Transposing::never);
}

}  // namespace kokkos_jit
