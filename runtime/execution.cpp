#include "runtime/execution.hpp"

#include <atomic>

#include "runtime/errors.hpp"
#include "runtime/lifecycle.hpp"
#include "runtime/tools.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

// Launches that may still be running. They are counted, not flagged, so that a thread does not take
// them for finished while another thread is still waiting for them.
class Backlog {
 public:
  void add() { ++launched_; }

  template <class Wait>
  void clear(const Wait& wait) {
    const int64_t launched = launched_;
    if (finished_ >= launched) return;
    wait();
    finished_ = launched;
  }

 private:
  std::atomic<int64_t> launched_ = 0;
  std::atomic<int64_t> finished_ = 0;
};

Backlog on_our_stream;
// Others' streams may be destroyed at any time, so they are not remembered; the device is fenced.
Backlog on_other_streams;
thread_local bool owners_wait = false;

}  // namespace

void require_available(Backend backend) {
  if (!is_available(backend)) {
    throw Unavailable(
        concat("the execution space ", row(backend).name, " is not in this build of Kokkos"));
  }
}

ExecutionSpace::ExecutionSpace(Backend backend) : backend_(backend) {
  require_available(backend);
  if (on_device()) stream_ = device::stream();
}

ExecutionSpace::ExecutionSpace(Backend backend, device::Stream stream, bool owns_stream)
    : ExecutionSpace(backend) {
  if (!on_device()) throw TypeMismatch(concat(row(backend).name, " has no streams"));
  stream_ = stream;
  owns_stream_ = owns_stream;
  handle_->stream = stream;
  handle_->has_stream = true;
}

Handle::~Handle() {
  if (object != nullptr && kokkos_survives_a_fence()) destroy(object);
}

ExecutionSpace& default_space(Backend backend) {
  static ExecutionSpace* spaces[backend_rows.size()];
  ExecutionSpace*& space = spaces[static_cast<size_t>(backend)];
  if (space == nullptr) space = new ExecutionSpace(backend);
  return *space;
}

// NOLINTNEXTLINE(bugprone-exception-escape): a build that would throw has no streams
ExecutionSpace::~ExecutionSpace() {
  // Kokkos's instance fences its stream as it goes.
  handle_.reset();
  if (owns_stream_ && kokkos_is_usable()) device::destroy(stream_);
}

void ExecutionSpace::fence() const {
  const tools::Parallel event(tools::Parallel::Kind::fence, "kokkos-jit: ExecutionSpace.fence",
                              backend_);
  if (on_device()) device::fence(stream_);
}

void fence_all() {
  const tools::Parallel event(tools::Parallel::Kind::fence, "kokkos-jit: fence", default_backend());
  if (device::is_built()) device::fence();
}

void note_launch(device::Stream stream) {
  (stream == device::stream() ? on_our_stream : on_other_streams).add();
}

device::Stream gather_streams() {
  on_other_streams.clear([] { device::fence(); });
  return device::stream();
}

OwnersWait::OwnersWait() { owners_wait = true; }
OwnersWait::~OwnersWait() { owners_wait = false; }

void settle_device() noexcept {
  try {
    if (owners_wait || !device::is_built() || !kokkos_is_usable()) return;
    const device::Stream ours = gather_streams();
    on_our_stream.clear([&] { device::fence(ours); });
  } catch (const std::exception& error) {
    log::warning("device", error.what());
  }
}

}  // namespace kokkos_jit
