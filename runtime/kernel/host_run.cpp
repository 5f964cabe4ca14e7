#include "runtime/kernel/host_run.hpp"

#include <vector>

#include "runtime/lifecycle.hpp"

namespace kokkos_jit::kernel {
namespace {

struct alignas(64) PartialResult {
  unsigned char bytes[abi::partial_bytes];
};

}  // namespace

HostRun::HostRun(const Signature::Head& head, const Policy& policy, const Schedule& schedule,
                 int64_t iterations, Pace* pace)
    : head_(head),
      policy_(policy),
      schedule_(schedule),
      iterations_(iterations),
      pace_(pace),
      threads_(head.backend == Backend::serial
                   ? 1
                   : static_cast<int>(std::min<int64_t>(host_threads(), iterations))),
      first_shared_(policy.rank) {
  // As few dimensions as give every thread a nearly equal part.
  const auto is_even = [&] {
    return shared_count_ >= 8 * int64_t{threads_} || shared_count_ % threads_ == 0;
  };
  while (threads_ > 1 && first_shared_ > 0 && !is_even())
    shared_count_ *= policy.extent(nth_fastest_axis(head, --first_shared_));
}

// A sub-block keeps whole rows, for the sake of vectors.
int64_t HostRun::side(int n, int depth) const {
  const int64_t tile = schedule_.tile[n];
  if (depth == 1 || n == 0) return tile;
  return policy_.extent(nth_fastest_axis(head_, n)) <= small_extent ? tile
                                                                    : std::min<int64_t>(tile, 8);
}

unsigned HostRun::whole_axes() const {
  unsigned axes = 0;
  for (int n = 0; n < first_shared_; ++n) {
    const int axis = nth_fastest_axis(head_, n);
    if (side(n, schedule_.depth) >= policy_.extent(axis)) axes |= 1U << axis;
  }
  return axes;
}

void HostRun::cover_tiles(const abi::Kernel& kernel, const abi::Launch& launch, abi::Box box, int n,
                          int depth, void* partial) const {
  if (n < 0) {
    if (depth < schedule_.depth)
      return cover_tiles(kernel, launch, box, head_.rank - 1, depth + 1, partial);
    kernel.run(&launch, &box, partial, false);
    return;
  }
  const int axis = nth_fastest_axis(head_, n);
  for (const int64_t end = box.end[axis]; box.begin[axis] < end; box.begin[axis] = box.end[axis]) {
    box.end[axis] = std::min(box.begin[axis] + side(n, depth), end);
    cover_tiles(kernel, launch, box, n - 1, depth, partial);
  }
}

template <class Work>
void HostRun::for_each_part(const Work& work) const {
  if (threads_ == 1) return work(0);
  if (pace_ == nullptr) return Pace::share(0, threads_, work);
  pace_->run(threads_, iterations_, work);
}

void HostRun::cover_share(const abi::Kernel& kernel, const abi::Launch& launch, int part,
                          void* partial, bool final) const {
  const auto boundary = [&](int k) {
    return (shared_count_ / threads_ * k) + std::min<int64_t>(k, shared_count_ % threads_);
  };
  abi::Box box = launch.box;
  // Each box is as long a run of the fastest shared dimension as the share allows.
  for (int64_t at = boundary(part), end = boundary(part + 1); at < end;) {
    int64_t run = 1;
    int64_t rest = at;
    for (int n = first_shared_; n < head_.rank; ++n) {
      const int axis = nth_fastest_axis(head_, n);
      const int64_t extent = policy_.extent(axis);
      const int64_t index = n + 1 < head_.rank ? rest % extent : rest;
      if (n + 1 < head_.rank) rest /= extent;
      if (n == first_shared_) run = std::min(extent - index, end - at);
      box.begin[axis] = launch.box.begin[axis] + index;
      box.end[axis] = box.begin[axis] + (n == first_shared_ ? run : 1);
    }
    if (head_.rank == 1) {
      kernel.run(&launch, &box, partial, final);
    } else {
      cover_tiles(kernel, launch, box, head_.rank - 1, 1, partial);
    }
    at += run;
  }
}

// A scan is a reduction, whose partial results then start each thread's second pass.
void HostRun::reduce(const abi::Kernel& kernel, const abi::Launch& launch, void* result) const {
  const bool scans = head_.pattern == Pattern::scan;
  if (threads_ == 1) return cover_share(kernel, launch, 0, result, scans);

  thread_local std::vector<PartialResult> storage;
  storage.resize(threads_);
  PartialResult* const partials = storage.data();
  const auto pass = [&](bool final) {
    for_each_part([&](int part) {
      if (!final) kernel.identity(&partials[part]);
      cover_share(kernel, launch, part, &partials[part], final);
    });
  };
  pass(false);
  for (int part = 0; part < threads_; ++part) {
    const PartialResult before = *static_cast<PartialResult*>(result);
    kernel.join(result, &partials[part]);
    if (scans) partials[part] = before;
  }
  if (scans) pass(true);
}

void HostRun::operator()(const abi::Kernel& kernel, const abi::Launch& launch, void* result) const {
  if (head_.reducer_count > 0) return reduce(kernel, launch, result);
  for_each_part([&](int part) { cover_share(kernel, launch, part, nullptr, false); });
}

}  // namespace kokkos_jit::kernel
