#include "runtime/kernel/streaming.hpp"

#include "runtime/copy.hpp"
#include "runtime/errors.hpp"
#include "runtime/kernel/device_run.hpp"
#include "runtime/lifecycle.hpp"
#include "runtime/subview.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

ViewType on_device(ViewType type) {
  type.space = row(default_backend()).memory;
  return type;
}

}  // namespace

// One slab's memory and stream. `views` are what the kernel sees: the whole extents, with a pointer
// that puts the slab's rows at their own indices.
struct Streaming::Lane {
  ExecutionSpace space{default_backend(), device::create_stream(), true};
  Workspace workspace;
  View buffers[max_arguments];
  abi::View views[max_arguments] = {};
  abi::Value values[max_arguments] = {};
  int64_t begin = 0;
  int64_t end = 0;
};

Streaming::Streaming(const Function& function, const Signature& signature, const Policy& policy,
                     const Arguments& arguments)
    : head_(signature.head),
      arguments_(arguments),
      axis_(nth_fastest_axis(head_, head_.rank - 1)),
      halo_(function.source().options.gpu_halo) {
  if (head_.teams || head_.stepped || head_.pattern == Pattern::scan) {
    throw std::invalid_argument(
        "gpu-fit streams only parallel_for and parallel_reduce, over ranges without a step");
  }
  const jit::KernelOptions& options = function.source().options;
  const std::vector<std::string> fitting = options.gpu_fit.value_or(std::vector<std::string>());
  int64_t row_bytes = 1;
  for (int i = 0; i < arguments.count; ++i) {
    const View* view = arguments.view(i);
    if (view == nullptr || !takes(*view, options)) continue;
    const auto is_listed = [&](const std::string& name) {
      return std::ranges::find(fitting, name) != fitting.end();
    };
    const bool fits = view->rank() == 0 || is_listed(concat(i + 1)) ||
                      is_listed(function.parameter_name(signature, i));
    const bool is_rows = view->fits(head_.left ? Layout::left : Layout::right);
    if (fits ? !view->is_dense()
             : !is_rows || policy.box.begin[axis_] < 0 ||
                   view->extents[slab_axis(*view)] < policy.box.end[axis_]) {
      throw std::invalid_argument(
          concat("gpu-fit: ", function.argument_name(signature, i), " must be contiguous",
                 fits ? "" : ", with a row for each value of the loop's slowest index"));
    }
    (fits ? whole_ : streamed_).set(i);
    if (!fits) row_bytes += view->bytes() / std::max<int64_t>(view->extents[slab_axis(*view)], 1);
  }
  rows_ = std::max({(int64_t{options.gpu_slab_mib} << 20) / row_bytes, halo_, int64_t{1}});
}

void Streaming::upload(Lane& lane, int64_t begin, int64_t end) const {
  lane.begin = begin;
  lane.end = end;
  for (int i = 0; i < arguments_.count; ++i) {
    if (!streamed_[i]) continue;
    const View& view = *arguments_.view(i);
    const int axis = slab_axis(view);
    const int64_t first = std::max<int64_t>(begin - halo_, 0);
    const View rows = slab(view, axis, first, std::min(end + halo_, view.extents[axis]) - first);
    if (lane.buffers[i].data == nullptr) {
      const View most = slab(view, axis, 0, std::min(rows_ + (2 * halo_), view.extents[axis]));
      lane.buffers[i] = View::allocate(on_device(view.type), most.shape(), view.label());
    }
    device::copy_bytes(lane.buffers[i].data, rows.data, rows.bytes(), lane.space.stream());
    lane.views[i] = view;
    lane.views[i].data = lane.buffers[i].address(-first * view.strides[axis]);
    lane.values[i].view = &lane.views[i];
  }
}

void Streaming::download(const Lane& lane) const {
  for (int i = 0; i < arguments_.count; ++i) {
    if (!streamed_[i] || arguments_.view(i)->read_only) continue;
    const View& view = *arguments_.view(i);
    const View rows = slab(view, slab_axis(view), lane.begin, lane.end - lane.begin);
    const char* from = static_cast<char*>(lane.views[i].data) + (rows.address(0) - view.address(0));
    device::copy_bytes(rows.data, from, rows.bytes(), lane.space.stream());
  }
}

void Streaming::operator()(const abi::Kernel& kernel, const abi::Launch& launch,
                           const Schedule& schedule, void* result) const {
  device::fence();
  View resident[max_arguments];
  const auto lanes = std::make_unique<std::array<Lane, 2>>();
  for (int i = 0; i < arguments_.count; ++i) {
    abi::Value value = arguments_.values[i];
    if (whole_[i]) {
      resident[i] = copied(*arguments_.view(i), on_device(arguments_.view(i)->type),
                           arguments_.view(i)->label(), {});
      value.view = &resident[i];
    }
    for (Lane& lane : *lanes) lane.values[i] = value;
  }

  // A copy from pageable memory holds up this thread, so the order of the calls makes the overlap:
  // while one slab computes, the one before it goes out and the one after it comes in.
  const auto finish = [&](Lane& lane) {
    if (lane.begin == lane.end) return;
    download(lane);
    collect(kernel, lane.space.stream(), lane.workspace, result);
    lane.begin = lane.end;
  };
  size_t turn = 0;
  for (int64_t begin = launch.box.begin[axis_]; begin < launch.box.end[axis_];
       begin += rows_, turn ^= 1) {
    Lane& lane = (*lanes)[turn];
    upload(lane, begin, std::min(begin + rows_, launch.box.end[axis_]));
    abi::Launch part = launch;
    part.arguments = lane.values;
    part.box.begin[axis_] = lane.begin;
    part.box.end[axis_] = lane.end;
    part.stream = lane.space.stream();
    enqueue(kernel, part, head_, schedule, &lane.workspace);
    finish((*lanes)[turn ^ 1]);
  }
  finish((*lanes)[turn ^ 1]);
  for (int i = 0; i < arguments_.count; ++i) {
    if (whole_[i] && !arguments_.view(i)->read_only) deep_copy(*arguments_.view(i), resident[i]);
  }
}

}  // namespace kokkos_jit::kernel
