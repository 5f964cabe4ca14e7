#include "runtime/kernel/supervisor.hpp"

#include <algorithm>
#include <bit>
#include <thread>

#include "runtime/host.hpp"

namespace kokkos_jit::kernel {
namespace {

using namespace std::chrono_literals;

// A loop that spins without this slows the other thread of its core.
void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

void Supervisor::run(const abi::Share& share) {
  const auto in_chunks = [&] {
    Chunks chunks(*this);
    for (int64_t at = 0; at < share.count;) {
      const int64_t size = chunks.next_size();
      if (size == 0) return;
      const int64_t end = Chunks::end_of(at, size, share.count);
      share.run(share.state, at, end);
      chunks.count(end - at);
      at = end;
    }
  };
  shield(in_chunks, share.fault);
  finish_region(share.threads);
}

void Supervisor::poll(Time now) {
  if (pthread_equal(pthread_self(), launcher_) == 0 || now - polled_ < 100ms || is_stopped())
    return;
  polled_ = now;
  try {
    interrupt_();
  } catch (...) {
    fail(std::current_exception());
  }
}

void Supervisor::finish_region(int threads) {
  if (threads <= 1 || host::parallel_level() == 0) return;
  if (pthread_equal(pthread_self(), launcher_) == 0) {
    finished_.fetch_add(1, std::memory_order_relaxed);
    return;
  }
  constexpr int spins = 2'000;
  for (int64_t tries = 0; finished_.load(std::memory_order_relaxed) < threads - 1; ++tries) {
    if (tries < spins) {
      relax();
      continue;
    }
    const Time now = coarse_time();
    poll(now);
    // A nap delays the end of the launch, so it stays a small part of the time gone by.
    if (now - began_ < 20ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Time>((now - began_) / 256, 1ms));
    }
  }
  finished_.store(0, std::memory_order_relaxed);
}

void Chunks::resize() {
  // The cheapest iterations hide the cost of a call at this size. A larger one would last too long
  // where later iterations are far slower than the first.
  constexpr int64_t largest = int64_t{1} << 16;
  const Supervisor::Time now = Supervisor::coarse_time();
  if (now == tick_) {
    size_ = std::min(32 * size_, largest);
  } else {
    const int64_t in_two_milliseconds = std::min(done_, largest) * 2ms / (now - tick_);
    size_ = static_cast<int64_t>(
        std::bit_floor<uint64_t>(std::clamp<int64_t>(in_two_milliseconds, 1, largest)));
    tick_ = now;
    supervisor_.poll(now);
  }
  done_ = 0;
}

}  // namespace kokkos_jit::kernel
