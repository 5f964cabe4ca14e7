#include <mutex>

#include "kokkos_jit/compat.hpp"
#include "runtime/host.hpp"

namespace kokkos_jit::host {

std::unique_lock<std::mutex> enter_kokkos(bool may_launch) {
  static std::mutex turn;
  compat::lend_openmp_instance();
  return may_launch && !compat::launches_are_thread_safe ? std::unique_lock(turn)
                                                         : std::unique_lock<std::mutex>();
}

#ifdef KOKKOS_ENABLE_OPENMP

// The threads are Kokkos's own, entered directly: that is open to any calling thread, and spares
// Kokkos's lock and label.
void in_parallel(int threads, Work work, const void* state) {
#pragma omp parallel num_threads(threads)
  {
    compat::adopt_this_openmp_thread();
    work(state, omp_get_thread_num(), omp_get_num_threads());
  }
}

int parallel_level() { return omp_get_level(); }

// The next parallel region, in parent or child, starts them again.
void dismiss_threads() { omp_pause_resource(omp_pause_soft, omp_get_initial_device()); }

#else

namespace {
std::mutex one_launch;
}

void in_parallel(int threads, Work work, const void* state) {
  const std::lock_guard lock(one_launch);
  const Kokkos::DefaultHostExecutionSpace space;
  Kokkos::parallel_for("kokkos-jit",
                       Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(space, 0, threads),
                       [=](int part) { work(state, part, threads); });
  space.fence();
}

int parallel_level() { return 0; }

void dismiss_threads() {}

#endif

}  // namespace kokkos_jit::host
