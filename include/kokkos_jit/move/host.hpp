// Fill and copy on the host. The core instantiates this once per element size, for any rank and any
// processor; a View's shim does so for its own rank and this processor.
//
// Nothing here starts threads. The core's one parallel region calls it, so a shim needs no OpenMP.
#pragma once

#include <kokkos_jit/move/host_transpose.hpp>

namespace kokkos_jit::move::host {

template <class To, class From, int Rank>
int32_t run(const abi::Plan* plan, int32_t part, int32_t parts, void* /*stream*/) {
  if constexpr (Rank > 1 && is_plain_copy<To, From>) {
    if (plan->transposes) Transposition<To>(*plan).run(part, parts);
  }
  if (!plan->transposes) lines<To, From>(*plan, part, parts);
  if (plan->streams) finish_streaming();
  return 0;
}

}  // namespace kokkos_jit::move::host
