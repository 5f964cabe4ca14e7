// How a launch's iterations are cut up. It is chosen at run time, so changing it compiles nothing.
#pragma once

#include <string>

#include "jit/kernel_options.hpp"
#include "runtime/kernel/signature.hpp"

namespace kokkos_jit::kernel {

// No dimension up to this size is cut unless the user says so, and its bounds may become constants.
inline constexpr int64_t small_extent = 32;
inline constexpr int64_t uncut = INT64_MAX / 4;

// Dimensions are counted from the fastest.
struct Schedule {
  // On the host, the cache block. On a device, the threads of a block along the first three.
  int64_t tile[max_rank];
  // On the host, blocks within a block. On a device, the iterations of one thread.
  int32_t depth;
  int32_t team_size;  // 0 for Kokkos's choice

  bool operator==(const Schedule&) const = default;
  std::string text(const Signature& signature) const;
};

inline int nth_fastest_axis(const Signature::Head& head, int n) {
  return head.left ? n : head.rank - 1 - n;
}

Schedule default_schedule(const Signature& signature, const Policy& policy,
                          const jit::KernelOptions& options);
// Others worth timing, after `usual` itself. None where the user has chosen.
std::vector<Schedule> alternatives(const Schedule& usual, const Signature& signature,
                                   const Policy& policy, const jit::KernelOptions& options,
                                   bool aggressive);

}  // namespace kokkos_jit::kernel
