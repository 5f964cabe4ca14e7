#include "runtime/kernel/device_run.hpp"

#include <vector>

#include "runtime/copy.hpp"
#include "runtime/lifecycle.hpp"
#include "support/fork_safe.hpp"

namespace kokkos_jit::kernel {

struct Workspace::Spare : std::vector<std::unique_ptr<std::pair<View, View>>> {};

Workspace::Workspace() {
  if (const auto spare = lock_global<Spare>(); !spare->empty()) {
    memory_ = std::move(spare->back());
    spare->pop_back();
  }
  if (!memory_) {
    const auto bytes = [](Space space, int64_t count) {
      return zeros({DType::uint8, space, Layout::left, Trait::managed, 1, false}, {&count, 1},
                   "kokkos-jit workspace");
    };
    memory_ = std::make_unique<std::pair<View, View>>(
        bytes(row(default_backend()).memory, (int64_t{abi::max_blocks} + 1) * abi::partial_bytes),
        bytes(device::pinned_space(), sizeof(Shared)));
  }
  shared().fault.kind = abi::Fault::Kind::none;
}

Workspace::~Workspace() { lock_global<Spare>()->push_back(std::move(memory_)); }

void enqueue(const abi::Kernel& kernel, abi::Launch& launch, const Signature::Head& head,
             const Schedule& schedule, const Workspace* workspace) {
  for (int n = 0; n < 3; ++n) launch.threads[n] = static_cast<int32_t>(schedule.tile[n]);
  launch.coarsening = schedule.depth;
  launch.partials = workspace != nullptr ? workspace->partials() : nullptr;
  launch.fault = workspace != nullptr ? &workspace->shared().fault : nullptr;
  void* result = workspace != nullptr ? workspace->shared().result : nullptr;
  const device::Selected selected;
  device::check(kernel.run(&launch, &launch.box, result, false, nullptr), "launching a kernel");
  if (head.pattern == Pattern::scan)
    device::check(kernel.run(&launch, &launch.box, result, true, nullptr), "launching a kernel");
}

void collect(const abi::Kernel& kernel, device::Stream stream, const Workspace& workspace,
             void* result) {
  device::fence(stream);
  if (workspace.shared().fault.kind != abi::Fault::Kind::none)
    throw abi::Fault(workspace.shared().fault);
  if (kernel.join != nullptr) kernel.join(result, workspace.shared().result);
}

}  // namespace kokkos_jit::kernel
