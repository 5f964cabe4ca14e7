// Views of part of a View, or of its dimensions in another order. They share its memory.
#pragma once

#include <span>

#include "runtime/view.hpp"

namespace kokkos_jit {

// What to take from one dimension.
struct Selection {
  enum class Kind { index, range, new_axis };

  Kind kind;
  int64_t start = 0;  // in range
  int64_t count = 1;
  int64_t step = 1;
};

[[noreturn]] void throw_out_of_range(const View& view, int axis, int64_t index);

// Counts a negative `index` from the end.
inline int64_t checked_index(const View& view, int axis, int64_t index) {
  const int64_t at = index < 0 ? index + view.extents[axis] : index;
  if (at < 0 || at >= view.extents[axis]) throw_out_of_range(view, axis, index);
  return at;
}

// One selection for each dimension, besides new axes.
View subview(const View& view, std::span<const Selection> selections);
// `count` indices of one dimension from `start` on.
View slab(const View& view, int axis, int64_t start, int64_t count);
View transposed(const View& view, Extents axes);
// Repeats `view` to `shape` by NumPy's rules. Throws ShapeMismatch.
View broadcast(const View& view, Extents shape);

}  // namespace kokkos_jit
