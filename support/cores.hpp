// The processor cores that the job was given, by their numbers.
#pragma once

#include <vector>

namespace kokkos_jit {

// Under OMP_PROC_BIND, OpenMP ties the first thread to one of them, and this still gives all.
std::vector<int> job_cores();

// Lets the calling thread, and the processes that it starts, run on any of them.
void move_to_cores(const std::vector<int>& cores);

}  // namespace kokkos_jit
