// Request -> loaded code, in the background.
//
// One thread per process looks requests up, starts workers for the misses and loads what they
// make. Only a caller that waits touches the disk, and exit never waits for a compiler.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "jit/order.hpp"

namespace kokkos_jit::jit {

struct CompileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The compiler refused the source, and would again. Its text is the compiler's.
struct Rejected : CompileError {
  using CompileError::CompileError;
};

// There is none, or the settings forbid its use.
struct NoCompiler : CompileError {
  using CompileError::CompileError;
};

// Called now and then during a wait. It may throw to end the wait; the compile goes on.
using Interrupt = std::function<void()>;

class Shim {
 public:
  explicit Shim(Order order) : order_(std::move(order)) {}

  // The shim's kokkos_jit_entry, or null until it is loaded.
  template <class Entry>
  const Entry* entry() const {
    return static_cast<const Entry*>(entry_.load(std::memory_order_acquire));
  }
  bool is_ready() const { return entry_.load(std::memory_order_acquire) != nullptr; }
  // Whether it is queued or being built.
  bool is_pending() const { return state_ < State::loaded; }
  // Once it is ready: its cache entry, less the installed inputs and the code if that was loaded.
  const cache::Fields& details() const { return details_; }
  const Order& order() const { return order_; }
  const Request& request() const { return order_.request; }
  const std::string& name() const { return order_.request.name; }

 private:
  friend class Queue;
  enum class State { unseen, looking, missing, compiling, loaded, rejected, broken, deferred };

  bool is_background() const { return !awaited_ && !blocks_a_caller_; }

  const Order order_;
  std::atomic<const void*> entry_ = nullptr;
  cache::Fields details_;
  // The queue's lock guards changes to the rest.
  std::atomic<State> state_ = State::deferred;
  std::atomic<bool> awaited_ = false;
  bool loads_ = true;
  bool blocks_a_caller_ = false;
  std::string error_;
};

struct Stats {
  int64_t compiled = 0;
  int64_t cache_hits = 0;
  int64_t specialized = 0;
  int64_t failed = 0;
  int64_t pending = 0;
  double compile_seconds = 0;
  double load_seconds = 0;
};

// Queues `request` behind everything else and returns at once. Its failure is a warning.
std::shared_ptr<Shim> submit(Request request);
// The same for a request that will be waited for, and whose failure is reported then.
std::shared_ptr<Shim> demand(Request request);
// Like `demand`, for the cache alone: the code may be for another machine, and is not loaded.
std::shared_ptr<Shim> build_only(Request request);
// Starts on demanded shims that nobody waits for yet.
void start_demanded();
// Moves `shim` to the front and returns once it is loaded. Throws CompileError.
void wait(const std::shared_ptr<Shim>& shim, const Interrupt& interrupt);
// Returns once nothing is queued or compiling.
void wait_for_all(const Interrupt& interrupt);

// The requests that have not been served. With `hold`, compilers are stopped, and from then on
// start only for a caller that waits: another process is expected to send the code.
std::vector<Request> unfinished_requests(bool hold);
// Puts a bundle from another process first in the cache, and looks again for what is missing.
void receive_shared(const std::string& bundle);

Stats stats();
// The cache of the present settings.
std::shared_ptr<cache::Store> store();

}  // namespace kokkos_jit::jit
