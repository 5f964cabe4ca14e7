// How much more host memory this process can touch and live.
#pragma once

#include <cstddef>

namespace kokkos_jit {

// The lesser of what the machine has free and what a batch job's control group allows.
size_t free_host_memory();

}  // namespace kokkos_jit
