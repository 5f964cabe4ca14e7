// gpu-fit: a device loop over host Views that do not fit on the device.
//
// The slowest index is cut into slabs. Two slabs are on the device at a time, each on a stream of
// its own, so that one's transfers overlap the other's compute.
#pragma once

#include <bitset>

#include "runtime/kernel/function.hpp"

namespace kokkos_jit::kernel {

class Streaming {
 public:
  // Whether a device launch takes this argument through the device, and not from it.
  static bool takes(const View& view, const jit::KernelOptions& options) {
    return options.gpu_fit && !row(view.residence).runs_on_device;
  }

  // `arguments` are as the user gave them. Throws for a launch that cannot be cut up.
  Streaming(const Function& function, const Signature& signature, const Policy& policy,
            const Arguments& arguments);

  void operator()(const abi::Kernel& kernel, const abi::Launch& launch, const Schedule& schedule,
                  void* result) const;

 private:
  struct Lane;

  int slab_axis(const View& view) const { return head_.left ? view.rank() - 1 : 0; }
  void upload(Lane& lane, int64_t begin, int64_t end) const;
  void download(const Lane& lane) const;

  const Signature::Head& head_;
  const Arguments& arguments_;
  int axis_;
  int64_t halo_;
  int64_t rows_ = 0;  // of a slab
  std::bitset<max_arguments> whole_;
  std::bitset<max_arguments> streamed_;
};

}  // namespace kokkos_jit::kernel
