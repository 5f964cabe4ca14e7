// Process-wide state that survives fork and exit.
#pragma once

#include <pthread.h>

#include <mutex>

namespace kokkos_jit {

template <class State>
class Locked {
 public:
  Locked(std::mutex& mutex, State& state) : lock_(mutex), state_(&state) {}
  State* operator->() const { return state_; }
  State& operator*() const { return *state_; }

 private:
  std::unique_lock<std::mutex> lock_;
  State* state_;
};

// The process's one `State`, locked. It is never destroyed, since background threads outlive static
// destructors, and fork waits for the lock, so a child never inherits it half-changed. Do not take
// another such lock while holding one: fork takes them in an order of its own.
template <class State>
Locked<State> lock_global() {
  static std::mutex mutex;
  static State* const state = [] {
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
    return new State;
  }();
  return {mutex, *state};
}

}  // namespace kokkos_jit
