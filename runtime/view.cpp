#include "runtime/view.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "support/text.hpp"

namespace kokkos_jit {
namespace {

int nth_fastest(Layout layout, int rank, int n) {
  return layout == Layout::left ? n : rank - 1 - n;
}

}  // namespace

void check_rank(int64_t rank, bool dynamic) {
  const int most = dynamic ? max_dynamic_rank : max_rank;
  if (rank < 0 || rank > most) {
    throw std::invalid_argument(concat("rank ", rank, " is out of range: a Kokkos ",
                                       dynamic ? "DynRankView" : "View", " has rank 0 to ", most));
  }
}

std::string format_shape(Extents extents) {
  return concat('(', join(extents, ", "), extents.size() == 1 ? ",)" : ")");
}

void View::set_shape(Extents shape) {
  check_rank(std::ssize(shape), type.dynamic);
  type.rank = static_cast<uint8_t>(shape.size());
  int64_t step = 1;
  for (int n = 0; n < rank(); ++n) {
    const int k = nth_fastest(type.layout, rank(), n);
    if (shape[k] < 0) {
      throw std::invalid_argument(concat("shape ", format_shape(shape), " has a negative extent"));
    }
    extents[k] = shape[k];
    strides[k] = step;
    // The margin leaves room for the element size and for Kokkos's header.
    if (__builtin_mul_overflow(step, std::max<int64_t>(shape[k], 1), &step) ||
        step > INT64_MAX / 32) {
      throw std::invalid_argument(
          concat("shape ", format_shape(shape), " is too large: its size in bytes overflows"));
    }
  }
}

View View::adopt(const abi::View& described) {
  View view(described);
  if (view.data == nullptr && view.size() != 0) {
    // A default-constructed View claims its static extents, or the one element of rank 0.
    if (view.type.dynamic) view.type.rank = 1;
    std::ranges::fill(view.extents, 0);
    alignas(64) static char zero[16] = {};
    if (view.rank() == 0) {
      view.data = zero;
      view.residence = Space::host;
      view.read_only = true;
    }
  }
  if (!view.fits(view.type.layout)) view.type.layout = Layout::stride;
  return view;
}

View View::allocate(ViewType type, Extents shape, const std::string& label) {
  View view(type);
  view.set_shape(shape);
  const memory::Allocation allocation = memory::allocate(type.space, label, view.bytes());
  view.record = allocation.record;
  view.data = allocation.data;
  return view;
}

View View::allocate_like(const View& model, ViewType type, const std::string& label) {
  View view = allocate(type, model.shape(), label);
  if (type.layout != Layout::stride) return view;
  const auto order = memory_order(model);
  int64_t step = 1;
  for (int n = 0; n < view.rank(); ++n) {
    view.strides[order[n]] = step;
    step *= std::max<int64_t>(view.extents[order[n]], 1);
  }
  return view;
}

void View::infer_layout() {
  if (type.layout != Layout::stride && fits(type.layout)) return;
  type.layout = fits(Layout::right)  ? Layout::right
                : fits(Layout::left) ? Layout::left
                                     : Layout::stride;
}

bool View::is_dense() const {
  const auto order = memory_order(*this);
  int64_t step = 1;
  for (int n = 0; n < rank(); ++n) {
    if (extents[order[n]] != 1 && strides[order[n]] != step) return false;
    step *= extents[order[n]];
  }
  return true;
}

std::pair<const char*, const char*> View::footprint() const {
  int64_t low = 0;
  int64_t high = 1;
  for (int k = 0; k < rank(); ++k) (strides[k] < 0 ? low : high) += (extents[k] - 1) * strides[k];
  return {address(low), address(high)};
}

void View::require_writable(const char* operation) const {
  if (read_only) throw std::invalid_argument(concat(operation, ": '", label(), "' is read-only"));
}

std::array<int, max_rank> memory_order(const View& view) {
  std::array<int, max_rank> order = {};
  for (int n = 0; n < view.rank(); ++n) {
    const int k = view.rank() - 1 - n;
    int at = n;
    for (; at > 0 && std::abs(view.strides[order[at - 1]]) > std::abs(view.strides[k]); --at) {
      order[at] = order[at - 1];
    }
    order[at] = k;
  }
  return order;
}

}  // namespace kokkos_jit
