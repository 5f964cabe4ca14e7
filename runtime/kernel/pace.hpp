// Whether a host loop is over sooner than other threads could be woken for it.
//
// Only a clock can tell, since one iteration may take any time. A loop that was quick is next begun
// by the calling thread alone, which hands the remaining parts to the others once its time is up.
// So a wrong guess costs one part's time, and no result depends on who ran which part.
#pragma once

#include <atomic>
#include <chrono>

#include "runtime/host.hpp"
#include "runtime/kernel/supervisor.hpp"

namespace kokkos_jit::kernel {

class Pace {
 public:
  // Calls `work(part, chunks)` once for each of `parts` parts.
  template <class Work>
  void run(int parts, int64_t iterations, Supervisor& supervisor, const Work& work) {
    using namespace std::chrono_literals;
    const auto waking = 1500ns + (50ns * parts);
    const auto began = std::chrono::steady_clock::now();
    const auto is_within = [&](auto time) {
      return std::chrono::steady_clock::now() - began < time;
    };

    if (iterations > quick_up_to_.load(std::memory_order_relaxed)) {
      share(0, parts, supervisor, work);
      if (is_within(4 * waking) && doubts_.fetch_sub(1, std::memory_order_relaxed) <= 0)
        quick_up_to_.store(iterations, std::memory_order_relaxed);
      return;
    }
    int part = 0;
    supervisor.shield([&] {
      Chunks chunks(supervisor);
      // However long the last part takes, other threads could not have shortened it.
      do {
        work(part++, chunks);
      } while (part < parts && is_within(waking));
    });
    if (part == parts) return;
    quick_up_to_.store(0, std::memory_order_relaxed);
    doubts_.store(launches_before_retry, std::memory_order_relaxed);
    share(part, parts, supervisor, work);
  }

  // The same for the parts from `first` on, with a thread for each if OpenMP grants that many.
  template <class Work>
  static void share(int first, int parts, Supervisor& supervisor, const Work& work) {
    // OpenMP would end the spare threads of a smaller team.
    host::in_parallel(parts - first > 1 ? parts : 1, [&](int32_t thread, int32_t threads) {
      supervisor.shield([&] {
        Chunks chunks(supervisor);
        for (int part = first + thread; part < parts; part += threads) work(part, chunks);
      });
      supervisor.finish_region(threads);
    });
  }

 private:
  static constexpr int launches_before_retry = 64;

  // Launches may overlap. A lost update only changes a guess.
  std::atomic<int64_t> quick_up_to_ = 0;
  std::atomic<int64_t> doubts_ = 0;
};

}  // namespace kokkos_jit::kernel
