#include "support/cores.hpp"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <set>

// Null in a process without OpenMP.
extern "C" {
[[gnu::weak]] int omp_get_num_places();
[[gnu::weak]] int omp_get_place_num_procs(int place);
[[gnu::weak]] void omp_get_place_proc_ids(int place, int* cores);
}

namespace kokkos_jit {
namespace {

// Linux numbers at most 8192 cores, and one cpu_set_t holds 1024.
using CoreMask = std::array<cpu_set_t, 8>;

}  // namespace

std::vector<int> job_cores() {
  std::set<int> cores;
  CoreMask mask = {};
  sched_getaffinity(getpid(), sizeof mask, mask.data());
  for (int core = 0; core < static_cast<int>(8 * sizeof mask); ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.insert(core);
  }
  for (int place = 0; omp_get_num_places != nullptr && place < omp_get_num_places(); ++place) {
    std::vector<int> numbers(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, numbers.data());
    cores.insert(numbers.begin(), numbers.end());
  }
  if (cores.empty()) return {0};
  return {cores.begin(), cores.end()};
}

void move_to_cores(const std::vector<int>& cores) {
  CoreMask mask = {};
  for (const int core : cores) CPU_SET_S(core, sizeof mask, mask.data());
  sched_setaffinity(0, sizeof mask, mask.data());
}

}  // namespace kokkos_jit
