// How much more host memory this process can touch and live.
#pragma once

#include <cstddef>
#include <string>

namespace kokkos_jit {

// The lesser of what the machine has free and what a batch job's control group allows.
// Tests give another `root` of the file system.
size_t free_host_memory(const std::string& root = "");

}  // namespace kokkos_jit
