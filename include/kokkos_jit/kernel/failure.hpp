// How a failure gets out of Kokkos's own code on the host. The two functions of Kokkos's that are
// defined here replace the library's within this shim only.
#pragma once

#include <sched.h>

#include <cstdio>
#include <ctime>
#include <kokkos_jit/compat.hpp>
#include <kokkos_jit/kernel/abort.hpp>
#include <kokkos_jit/kernel/call.hpp>

namespace kokkos_jit::kernel {

// While this thread is running its share of a league.
inline thread_local const abi::Launch* league_of_this_thread = nullptr;

}  // namespace kokkos_jit::kernel

// NOLINTBEGIN(misc-definitions-in-headers)

void Kokkos::Impl::host_abort(const char* const message) {
#ifdef KOKKOS_ENABLE_OPENMP
  // Nothing can catch it in a region that the user's code opened, and nothing else would show it.
  if (kokkos_jit::kernel::is_direct_call && omp_get_level() > 0)
    std::fprintf(stderr, "%s\n", message);
#endif
  kokkos_jit::kernel::fail(kokkos_jit::abi::Fault::Kind::aborted, message);
}

#ifdef KOKKOS_ENABLE_OPENMP
// The slow path of every team barrier, at Kokkos's pace. A mate that has failed will never arrive,
// and what follows the barrier must not run without it. Kokkos resets the barrier when it next
// forms teams.
void Kokkos::Impl::HostBarrier::impl_backoff_wait_until_equal(int* ptr, const int v,
                                                              const bool active_wait) noexcept {
  const kokkos_jit::abi::Launch* launch = kokkos_jit::kernel::league_of_this_thread;
  for (uint64_t tries = 0; !test_equal(ptr, v); ++tries) {
    if (launch != nullptr) launch->leave_if_stopped(launch->context);
    if (!active_wait || tries >= 128) {
      const timespec pause = {0, 2048};
      nanosleep(&pause, nullptr);
    } else if (tries >= 32) {
      sched_yield();
    }
  }
}
#endif

// NOLINTEND(misc-definitions-in-headers)
