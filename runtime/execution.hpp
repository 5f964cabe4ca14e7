// Instances of execution spaces and random pools, and the order of work on their streams.
#pragma once

#include <memory>

#include "kokkos_jit/kernel/random.hpp"
#include "kokkos_jit/kernel_abi.hpp"
#include "runtime/device.hpp"
#include "runtime/tables.hpp"

namespace kokkos_jit {

// Holds the Kokkos object that a shim has made for an execution space or a random pool.
class Handle : public abi::Handle {
 public:
  Handle() : abi::Handle{} {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();
};

struct RandomPool {
  int bits = 64;  // or 1024
  Backend backend = Backend::serial;
  Handle handle;
  uint64_t fills = 0;

  // The key of a `fill_random`. Asking the Kokkos object for one would take seconds to compile.
  uint64_t next_key() { return random::draw(handle.seed, fills++); }
};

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
  Handle& handle() { return *handle_; }
  void fence() const;

 private:
  Backend backend_;
  device::Stream stream_ = nullptr;
  bool owns_stream_ = false;
  std::unique_ptr<Handle> handle_ = std::make_unique<Handle>();
};

ExecutionSpace& default_space(Backend backend);

// Throws Unavailable.
void require_available(Backend backend);

// `Kokkos::fence`, but it throws where that aborts, and waits for no host thread's launch.
void fence_all();

// Work has been left running on `stream`.
void note_launch(device::Stream stream);
// A stream such that waiting for it covers all the work that we have left running.
device::Stream gather_streams();
// Before borrowed device memory goes back to its owner's pool, which knows nothing of our streams.
void settle_device() noexcept;

// In its scope, this thread returns borrowed memory without settling: the caller has made the
// owners' streams wait.
class OwnersWait {
 public:
  OwnersWait();
  OwnersWait(const OwnersWait&) = delete;
  OwnersWait& operator=(const OwnersWait&) = delete;
  ~OwnersWait();
};

}  // namespace kokkos_jit
