// Enqueues a loop on the device, and waits only where there is a result to wait for.
#pragma once

#include "runtime/kernel/schedule.hpp"

namespace kokkos_jit::kernel {

// What a reduction or a checked launch needs on the device. Each is lent to one launch at a time.
class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // Memory that host and device share.
  struct Shared {
    alignas(16) unsigned char result[abi::partial_bytes];
    abi::Fault fault;
  };

  Shared& shared() const { return *static_cast<Shared*>(memory_->second.data); }
  void* partials() const { return memory_->first.data; }

 private:
  struct Spare;
  std::unique_ptr<std::pair<View, View>> memory_;
};

// `workspace` may be null for a loop that has neither reducers nor checks.
void enqueue(const abi::Kernel& kernel, abi::Launch& launch, const Signature::Head& head,
             const Schedule& schedule, const Workspace* workspace);
// Waits for what `enqueue` began, joins its result to `result`, and throws its abi::Fault.
void collect(const abi::Kernel& kernel, device::Stream stream, const Workspace& workspace,
             void* result);

}  // namespace kokkos_jit::kernel
