#include "runtime/copy.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/device.hpp"
#include "runtime/errors.hpp"
#include "runtime/host.hpp"
#include "runtime/lifecycle.hpp"
#include "runtime/plan.hpp"
#include "runtime/shims.hpp"
#include "runtime/subview.hpp"
#include "runtime/tools.hpp"
#include "runtime/transfer.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

// Up to here, planning costs more than moving.
constexpr int64_t tiny_bytes = 2048;
// Less than this is not worth waking a thread for.
constexpr int64_t bytes_per_thread = int64_t{1} << 17;
// Device movers count elements in 32 bits.
constexpr int64_t device_elements = int64_t{1} << 30;
// The most memory that a copy between spaces borrows on each side.
constexpr int64_t staging_bytes = int64_t{1} << 28;

const SpaceRow& home(const View& view) { return row(view.residence); }

bool same_strides(const View& a, const View& b) {
  for (int k = 0; k < a.rank(); ++k) {
    if (a.strides[k] != b.strides[k] && a.extents[k] != 1) return false;
  }
  return true;
}

bool is_one_block(const View& dst, const View& src) {
  return same_strides(dst, src) && (dst.type.layout != Layout::stride || dst.is_dense());
}

int fastest_axis(const View& view) {
  const auto order = memory_order(view);
  return *std::find_if(order.begin(), order.begin() + std::max(view.rank() - 1, 0),
                       [&](int axis) { return view.extents[axis] != 1; });
}

bool overlap(const View& a, const View& b) {
  const auto [a_low, a_high] = a.footprint();
  const auto [b_low, b_high] = b.footprint();
  return std::less()(a_low, b_high) && std::less()(b_low, a_high);
}

// Calls `move` on matching parts of at most `most` elements, cut along the slow axes of `guide`.
template <class Move>
void in_parts(const View& guide, const View& other, int64_t most, const Move& move) {
  if (guide.size() <= most) return move(guide, other);
  const auto order = memory_order(guide);
  int n = guide.rank() - 1;
  while (guide.extents[order[n]] == 1) --n;
  const int axis = order[n];
  const int64_t extent = guide.extents[axis];
  const int64_t step = std::max<int64_t>(1, most / (guide.size() / extent));
  for (int64_t start = 0; start < extent; start += step) {
    const int64_t count = std::min(step, extent - start);
    in_parts(slab(guide, axis, start, count), slab(other, axis, start, count), most, move);
  }
}

// `make_plan(plan, dst, src)` describes the work on a part. On the device it is only enqueued.
template <class MakePlan>
void run(const abi::Mover& mover, bool on_device, const View& dst, const View& src,
         const MakePlan& make_plan) {
  abi::Plan plan;
  if (on_device) {
    const device::Selected selected;
    in_parts(dst, src, device_elements, [&](const View& to, const View& from) {
      make_plan(plan, to, from);
      device::check(mover.run(&plan, 0, 1, device::stream()), "copying");
    });
    return;
  }
  make_plan(plan, dst, src);
  const auto threads =
      static_cast<int>(std::min<int64_t>(host_threads(), dst.bytes() / bytes_per_thread));
  host::in_parallel(threads,
                    [&](int32_t part, int32_t parts) { mover.run(&plan, part, parts, nullptr); });
}

void copy_on(bool on_device, const View& dst, const View& src) {
  run(mover_for(dst.type, src.type, on_device), on_device, dst, src,
      [](abi::Plan& plan, const View& to, const View& from) {
        plan_copy(plan, to, from, Transposing::if_faster);
      });
}

// Dense memory in `space`, in the order of `model`.
View staging(const View& model, Space space, std::optional<DType> dtype = {}) {
  ViewType type = model.type;
  type.dtype = dtype.value_or(type.dtype);
  type.space = space;
  type.layout = Layout::stride;
  return View::allocate_like(model, type, "kokkos-jit staging");
}

// Only dense blocks cross the bus, in the host's order; the device does the reordering, being far
// faster at it.
void upload(const View& dst, const View& src) {
  const View packed = src.is_dense() ? src : staging(src, Space::host);
  if (packed.data != src.data) copy_on(false, packed, src);
  const View arrived =
      same_strides(dst, packed) ? dst : staging(packed, row(default_backend()).memory);
  send_to_device(arrived, packed);
  if (arrived.data != dst.data) copy_on(true, dst, arrived);
  device::fence(device::stream());
}

void download(const View& dst, const View& src) {
  const View arrived = dst.is_dense() ? dst : staging(dst, Space::host);
  const View packed =
      same_strides(src, arrived) ? src : staging(arrived, row(default_backend()).memory);
  if (packed.data != src.data) copy_on(true, packed, src);
  fetch_from_device(arrived, packed);
  if (arrived.data != dst.data) copy_on(false, dst, arrived);
}

void copy_disjoint(const View& dst, const View& src) {
  const bool to_device = home(dst).runs_on_device;
  const bool from_device = home(src).runs_on_device;
  if (!to_device && !from_device) return copy_on(false, dst, src);
  const int64_t most = is_one_block(dst, src) ? INT64_MAX : staging_bytes / dst.element_size();
  if (to_device && from_device) {
    copy_on(true, dst, src);
    device::fence(device::stream());
  } else if (to_device) {
    in_parts(src, dst, most, [](const View& from, const View& to) { upload(to, from); });
  } else {
    in_parts(dst, src, most, download);
  }
}

void wait_for_device(const View& view) {
  if (home(view).device_accessible) device::fence();
}

void fill(const View& dst, const Scalar& value) {
  if (dst.size() == 0) return;
  const bool on_device = home(dst).runs_on_device;
  run(mover_for(dst.type, dst.type, on_device), on_device, dst, dst,
      [&](abi::Plan& plan, const View& to, const View& /*from*/) { plan_fill(plan, to, &value); });
  if (on_device) device::fence(device::stream());
}

// As Kokkos's own zeroing does, this puts each page near the thread that will work on it.
void touch_pages(const View& view) {
  constexpr int64_t page = 4096;
  host::in_parallel(host_threads(), [&](int32_t part, int32_t parts) {
    const int64_t pages = view.bytes() / page;
    for (int64_t n = pages * part / parts; n < pages * (part + 1) / parts; ++n)
      view.address(0)[n * page] = 0;
  });
}

void check_match(const View& dst, const View& src) {
  if (dst.type.dtype != src.type.dtype) {
    throw TypeMismatch(concat("deep_copy: '", dst.label(), "' holds ", row(dst.type.dtype).numpy,
                              " but '", src.label(), "' holds ", row(src.type.dtype).numpy,
                              "; convert with astype"));
  }
  if (std::ranges::equal(dst.shape(), src.shape())) return;
  const std::string message =
      concat("deep_copy: '", dst.label(), "' has shape ", format_shape(dst.shape()), " but '",
             src.label(), "' has ", format_shape(src.shape()), "; copy between equal shapes");
  if (dst.rank() != src.rank()) throw RankMismatch(message);
  throw ShapeMismatch(message);
}

}  // namespace

View zeros(ViewType type, Extents shape, const std::string& label) {
  View view = View::allocate(type, shape, label);
  if (!home(view).runs_on_device && view.bytes() < bytes_per_thread) {
    std::memset(view.data, 0, view.bytes());
  } else if (memory::arrives_zeroed(type.space, view.bytes())) {
    touch_pages(view);
  } else {
    fill(view, Scalar());
  }
  return view;
}

View copied(const View& view, ViewType type, const std::string& label,
            const jit::Interrupt& interrupt) {
  View copy = View::allocate_like(view, type, label);
  convert(copy, view, interrupt);
  return copy;
}

void convert(const View& dst, const View& src, const jit::Interrupt& interrupt) {
  if (dst.type.dtype == src.type.dtype) return deep_copy(dst, src);
  dst.require_writable("deep_copy");
  const bool on_device = home(dst).runs_on_device;
  const abi::Mover& mover = converter(dst.type.dtype, src.type.dtype, on_device, interrupt);
  if (dst.size() == 0) return;
  // A converter neither crosses the bus nor transposes.
  std::optional<View> staged;
  if (on_device != home(src).runs_on_device || overlap(dst, src) ||
      fastest_axis(dst) != fastest_axis(src)) {
    deep_copy(staged.emplace(staging(dst, dst.residence, src.type.dtype)), src);
  }
  const View& near = staged ? *staged : src;
  const tools::Copy event(dst, &near);
  if (home(dst).device_accessible || home(near).device_accessible) device::fence();
  run(mover, on_device, dst, near, [](abi::Plan& plan, const View& to, const View& from) {
    plan_copy(plan, to, from, Transposing::never);
  });
  if (on_device) device::fence(device::stream());
}

void deep_copy(const View& dst, const Scalar& value) {
  dst.require_writable("deep_copy");
  const tools::Copy event(dst, nullptr);
  wait_for_device(dst);
  fill(dst, value);
}

void deep_copy(const View& dst, const View& src) {
  dst.require_writable("deep_copy");
  check_match(dst, src);
  const tools::Copy event(dst, &src);
  const int64_t bytes = dst.bytes();
  if (bytes == 0) return;
  if (home(dst).device_accessible || home(src).device_accessible) {
    device::fence();
  } else if (bytes <= tiny_bytes && is_one_block(dst, src)) {
    std::memmove(dst.data, src.data, bytes);
    return;
  }
  if (!overlap(dst, src)) return copy_disjoint(dst, src);
  if (dst.data == src.data && same_strides(dst, src)) return;
  const View saved = staging(src, src.residence);
  copy_disjoint(saved, src);
  copy_disjoint(dst, saved);
}

ViewType mirror_type(const View& view) {
  ViewType type = view.type;
  if (!row(type.space).host_accessible) type.space = Space::host;
  type.trait = Trait::managed;
  return type;
}

void prepare_host_access(const View& view, const char* operation) {
  if (!row(view.type.space).host_accessible || !home(view).host_accessible) {
    throw TypeMismatch(concat(operation, ": '", view.label(), "' is in ", row(view.type.space).name,
                              ", which the host cannot read; copy it with create_mirror_view(), or "
                              "hand it to CuPy or PyTorch"));
  }
  if (kokkos_is_usable()) wait_for_device(view);
}

}  // namespace kokkos_jit
