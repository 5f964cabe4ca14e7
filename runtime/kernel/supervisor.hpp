// Ends a launch early, on all of its host threads, when one fails or the user interrupts it.
//
// Compiled loops test nothing, since that would keep them from being vectorised. They are run in
// chunks instead, and the tests come between.
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <exception>

#include "runtime/kernel/shield.hpp"

namespace kokkos_jit::kernel {

class Supervisor {
 public:
  using Time = std::chrono::nanoseconds;
  // Throws to end the launch. It is called on the launching thread, ten times a second.
  using Interrupt = void (*)();

  // It ticks only every few milliseconds, and takes a fraction of an exact clock's time to read.
  static Time coarse_time() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return std::chrono::seconds(now.tv_sec) + Time(now.tv_nsec);
  }

  // On the launching thread.
  void start(Interrupt interrupt) {
    interrupt_ = interrupt;
    launcher_ = pthread_self();
    began_ = polled_ = coarse_time();
  }
  Time began() const { return began_; }

  // The first error is kept.
  void fail(std::exception_ptr error) {
    if (!stopped_.exchange(true)) error_ = std::move(error);
  }
  bool is_stopped() const { return stopped_.load(std::memory_order_relaxed); }
  // These two are for when no other thread is running.
  const std::exception_ptr& error() const { return error_; }
  void forget_error() {
    error_ = nullptr;
    stopped_ = false;
  }

  // `work` must not throw.
  template <class Work>
  void shield(const Work& work, const abi::Fault* fault = nullptr) {
    if (auto error = run_shielded([](const void* state) { (*static_cast<const Work*>(state))(); },
                                  &work, fault))
      fail(std::move(error));
  }

  // One thread's share of a league of teams.
  void run(const abi::Share& share);

  void poll(Time now);
  // Each of a parallel region's `threads` calls this last. The launching thread stays until the
  // others have, since only it can hear an interrupt, and OpenMP's own wait would be deaf.
  void finish_region(int threads);

 private:
  Interrupt interrupt_ = nullptr;
  pthread_t launcher_ = {};
  Time began_ = {};
  Time polled_ = {};
  std::atomic<bool> stopped_ = false;
  std::exception_ptr error_;
  alignas(64) std::atomic<int> finished_ = 0;
};

// How many iterations one thread may run before the next test. Nothing is known of an iteration's
// cost, so chunks start small and grow for as long as they are quick.
class Chunks {
 public:
  explicit Chunks(Supervisor& supervisor) : supervisor_(supervisor), tick_(supervisor.began()) {}

  // A power of two; 0 once the launch has stopped.
  int64_t next_size() {
    if (2 * done_ >= size_) resize();
    return supervisor_.is_stopped() ? 0 : size_;
  }
  void count(int64_t iterations) { done_ += iterations; }

  // The end of a chunk that starts `at`. Ending on a multiple of the size keeps vectors aligned.
  static int64_t end_of(int64_t at, int64_t size, int64_t limit) {
    return std::min((at | (size - 1)) + 1, limit);
  }

 private:
  void resize();

  Supervisor& supervisor_;
  Supervisor::Time tick_;
  int64_t size_ = 4;
  int64_t done_ = 0;
};

}  // namespace kokkos_jit::kernel
