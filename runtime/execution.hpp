// Instances of execution spaces, and the order of work on their streams.
#pragma once

#include "runtime/device.hpp"
#include "runtime/tables.hpp"

namespace kokkos_jit {

class ExecutionSpace {
 public:
  // The default instance.
  explicit ExecutionSpace(Backend backend);
  // An owned stream is destroyed with this.
  ExecutionSpace(Backend backend, device::Stream stream, bool owns_stream);
  ExecutionSpace(const ExecutionSpace&) = delete;
  ExecutionSpace& operator=(const ExecutionSpace&) = delete;
  ~ExecutionSpace();

  Backend backend() const { return backend_; }
  bool on_device() const { return row(backend_).memory != Space::host; }
  device::Stream stream() const { return stream_; }
  void fence() const;

 private:
  Backend backend_;
  device::Stream stream_ = nullptr;
  bool owns_stream_ = false;
};

// Throws Unavailable.
void require_available(Backend backend);

// Work has been left running on `stream`.
void note_launch(device::Stream stream);
// A stream such that waiting for it covers all the work that we have left running.
device::Stream gather_streams();
// Before borrowed device memory goes back to its owner's pool, which knows nothing of our streams.
void settle_device() noexcept;

}  // namespace kokkos_jit
