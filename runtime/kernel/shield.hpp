// What happens when a user's code would end the process.
//
// A division by zero, or an exception that meets a `noexcept` function, leaves the code by a jump.
// The jump runs no destructors, so it is the last resort and not how exceptions travel. After any
// other crash the process cannot go on, and only the kernel's name is added to the message.
#pragma once

#include <atomic>
#include <exception>

#include "kokkos_jit/kernel_abi.hpp"

namespace kokkos_jit::kernel {

// Runs `work(state)` on this thread, and gives what it would have crashed on, or null. `fault` may
// hold the cause where the exception itself has been lost.
std::exception_ptr run_shielded(void (*work)(const void* state), const void* state,
                                const abi::Fault* fault);
// Inside `run_shielded`: returns from it at once, with null.
[[noreturn]] void leave_shield();

// For its scope, a crash anywhere in the process names this kernel.
class Running {
 public:
  explicit Running(const char* name);
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    if (slot_ != nullptr) slot_->store(nullptr, std::memory_order_release);
  }

 private:
  std::atomic<const char*>* slot_ = nullptr;
};

}  // namespace kokkos_jit::kernel
