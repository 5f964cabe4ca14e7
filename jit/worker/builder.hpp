// Order -> published cache entry.
#pragma once

#include "jit/order.hpp"
#include "jit/worker_process.hpp"

namespace kokkos_jit::jit {

Result build_order(const Order& order, bool background);

}  // namespace kokkos_jit::jit
