// Dense bytes across the bus.
#pragma once

#include "runtime/view.hpp"

namespace kokkos_jit {

// Both Views are dense, in the same order. The first may return while its work is still on
// our stream.
void send_to_device(const View& dst, const View& src);
void fetch_from_device(const View& dst, const View& src);

}  // namespace kokkos_jit
