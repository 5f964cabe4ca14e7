// How a failure gets out of Kokkos's own code on the host. The two functions of Kokkos's that are
// defined here replace the library's within this shim only.
#pragma once

#include <sched.h>

#include <atomic>
#include <cstdio>
#include <ctime>
#include <kokkos_jit/compat.hpp>
#include <kokkos_jit/kernel/call.hpp>

namespace kokkos_jit::kernel {

[[noreturn]] inline void fail(abi::Fault::Kind kind, const std::string& message) {
  abi::Fault fault = {kind};
  message.copy(fault.message, sizeof fault.message - 1);
  throw fault;  // NOLINT(misc-throw-by-value-catch-by-reference)
}

// An exception that leaves an OpenMP region ends the process, so each member of a team catches its
// own. The first one stops the league.
class TeamGuard {
 public:
  explicit TeamGuard(const abi::Launch& launch) : launch_(launch) {}

  template <class Work>
  void run(int team_size, const Work& work) {
    if (team_size > 1) current_ = this;
    if (failed_.load(std::memory_order_relaxed)) return;
    try {
      work();
    } catch (...) {
      launch_.caught(launch_.context);
      failed_ = true;
    }
  }

  // Only for a thread that waits for its team, as it has then been through `run` in this launch.
  static bool has_failed() { return current_ != nullptr && current_->failed_; }

 private:
  static inline thread_local const TeamGuard* current_ = nullptr;

  const abi::Launch& launch_;
  std::atomic<bool> failed_ = false;
};

}  // namespace kokkos_jit::kernel

// NOLINTBEGIN(misc-definitions-in-headers)

// What would abort the interpreter is an exception.
void Kokkos::Impl::host_abort(const char* const message) {
#ifdef KOKKOS_ENABLE_OPENMP
  // Nothing can catch it in a region that the user's code opened, and nothing else would show it.
  if (kokkos_jit::kernel::is_direct_call && omp_get_level() > 0)
    std::fprintf(stderr, "%s\n", message);
#endif
  kokkos_jit::kernel::fail(kokkos_jit::abi::Fault::Kind::aborted, message);
}

#ifdef KOKKOS_ENABLE_OPENMP
// The slow path of every team barrier, at Kokkos's pace. It gives up on a mate that has failed and
// will never arrive. Kokkos resets the barrier when it next forms teams.
void Kokkos::Impl::HostBarrier::impl_backoff_wait_until_equal(int* ptr, const int v,
                                                              const bool active_wait) noexcept {
  for (uint64_t tries = 0; !test_equal(ptr, v); ++tries) {
    if (kokkos_jit::kernel::TeamGuard::has_failed()) return;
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
