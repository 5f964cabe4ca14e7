// Shares a loop among the host's threads, tile by tile.
#pragma once

#include "runtime/kernel/pace.hpp"
#include "runtime/kernel/schedule.hpp"

namespace kokkos_jit::kernel {

class HostRun {
 public:
  // Without a `pace`, each part keeps to its own thread.
  HostRun(const Signature::Head& head, const Policy& policy, const Schedule& schedule,
          int64_t iterations, Pace* pace);

  // Bit k is set if dimension k is never cut.
  unsigned whole_axes() const;
  // `result` receives the joined partial results.
  void operator()(const abi::Kernel& kernel, const abi::Launch& launch, void* result) const;

 private:
  template <class Work>
  void for_each_part(const Work& work) const;
  void cover_share(const abi::Kernel& kernel, const abi::Launch& launch, int part, void* partial,
                   bool final) const;
  void cover_tiles(const abi::Kernel& kernel, const abi::Launch& launch, abi::Box box, int n,
                   int depth, void* partial) const;
  void reduce(const abi::Kernel& kernel, const abi::Launch& launch, void* result) const;
  int64_t side(int n, int depth) const;

  const Signature::Head& head_;
  const Policy& policy_;
  const Schedule& schedule_;
  int64_t iterations_;
  Pace* pace_;
  int threads_;
  // Threads share the flat index of the dimensions from this one, counted from the fastest, up.
  int first_shared_;
  int64_t shared_count_ = 1;
};

}  // namespace kokkos_jit::kernel
