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
                 int64_t iterations, Pace* pace, Supervisor& supervisor)
    : head_(head),
      policy_(policy),
      schedule_(schedule),
      iterations_(iterations),
      pace_(pace),
      supervisor_(supervisor),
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

// No chunk can be smaller than these dimensions together, so they are few and the fastest.
unsigned HostRun::whole_axes() const {
  constexpr int64_t most_iterations = 4096;
  unsigned axes = 0;
  int64_t count = 1;
  for (int n = 0; n < std::min(first_shared_, head_.rank - 1); ++n) {
    const int axis = nth_fastest_axis(head_, n);
    const int64_t extent = policy_.extent(axis);
    count *= extent;
    if (extent > std::min(small_extent, side(n, schedule_.depth)) || count > most_iterations) break;
    axes |= 1U << axis;
  }
  return axes;
}

void HostRun::run(Walk& walk, const abi::Box& box, int64_t count) const {
  walk.left_in_tile -= count;
  walk.lanes.pauses = walk.left_in_tile > 0;
  kernel_->run(launch_, &box, walk.partial, walk.final, &walk.lanes);
  walk.lanes.resumes = walk.lanes.pauses;
  walk.chunks->count(count);
}

// Cuts the slowest dimension first, so that the iterations keep their order. The box is as it was
// afterwards. Dimensions slower than `n` have one index in it.
void HostRun::cover_in_chunks(Walk& walk, abi::Box& box, int n, int64_t count) const {
  const int axis = nth_fastest_axis(head_, n);
  int64_t size = walk.chunks->next_size();
  if (size == 0) return;
  if (count <= size || (is_variant_ && (whole_axes() & (1U << axis)) != 0))
    return run(walk, box, count);

  const int64_t begin = box.begin[axis];
  const int64_t extent = box.end[axis] - begin;
  const int64_t inner = n == 0 ? 1 : count / extent;
  for (int64_t at = 0; size != 0; size = walk.chunks->next_size()) {
    const int64_t end = n == 0 ? Chunks::end_of(at, std::max<int64_t>(size, kernel_->lanes), extent)
                               : std::min(at + std::max<int64_t>(size / inner, 1), extent);
    box.begin[axis] = begin + at;
    box.end[axis] = begin + end;
    if (inner > size) {
      cover_in_chunks(walk, box, n - 1, inner);
    } else {
      run(walk, box, (end - at) * inner);
    }
    at = end;
    if (at == extent) break;
  }
  box.begin[axis] = begin;
  box.end[axis] = begin + extent;
}

void HostRun::cover_tiles(Walk& walk, abi::Box& box, int n, int depth) const {
  if (n < 0) {
    if (depth < schedule_.depth) return cover_tiles(walk, box, head_.rank - 1, depth + 1);
    walk.left_in_tile = 1;
    for (int k = 0; k < head_.rank; ++k) walk.left_in_tile *= box.end[k] - box.begin[k];
    return cover_in_chunks(walk, box, head_.rank - 1, walk.left_in_tile);
  }
  const int axis = nth_fastest_axis(head_, n);
  const int64_t begin = box.begin[axis];
  const int64_t end = box.end[axis];
  for (; box.begin[axis] < end && !supervisor_.is_stopped(); box.begin[axis] = box.end[axis]) {
    box.end[axis] = std::min(box.begin[axis] + side(n, depth), end);
    cover_tiles(walk, box, n - 1, depth);
  }
  box.begin[axis] = begin;
  box.end[axis] = end;
}

template <class Work>
void HostRun::for_each_part(const Work& work) const {
  if (pace_ == nullptr || threads_ == 1) return Pace::share(0, threads_, supervisor_, work);
  pace_->run(threads_, iterations_, supervisor_, work);
}

void HostRun::cover_share(int part, Chunks& chunks, void* partial, bool final) const {
  const auto boundary = [&](int k) {
    return (shared_count_ / threads_ * k) + std::min<int64_t>(k, shared_count_ % threads_);
  };
  // Initialising it whole would clear the lanes' bytes, which takes as long as a small launch.
  Walk walk;
  walk.chunks = &chunks;
  walk.partial = partial;
  walk.final = final;
  walk.lanes.resumes = false;
  abi::Box box = launch_->box;
  // Each box is as long a run of the fastest shared dimension as the share allows.
  for (int64_t at = boundary(part), end = boundary(part + 1);
       at < end && !supervisor_.is_stopped();) {
    int64_t length = 1;
    int64_t rest = at;
    for (int n = first_shared_; n < head_.rank; ++n) {
      const int axis = nth_fastest_axis(head_, n);
      const int64_t extent = policy_.extent(axis);
      const int64_t index = n + 1 < head_.rank ? rest % extent : rest;
      if (n + 1 < head_.rank) rest /= extent;
      if (n == first_shared_) length = std::min(extent - index, end - at);
      box.begin[axis] = launch_->box.begin[axis] + index;
      box.end[axis] = box.begin[axis] + (n == first_shared_ ? length : 1);
    }
    // A single dimension has no tiles.
    cover_tiles(walk, box, head_.rank == 1 ? -1 : head_.rank - 1, 1);
    at += length;
  }
}

// A scan is a reduction, whose partial results then start each thread's second pass.
void HostRun::reduce(void* result) const {
  const bool scans = head_.pattern == Pattern::scan;
  if (threads_ == 1)
    return for_each_part(
        [&](int part, Chunks& chunks) { cover_share(part, chunks, result, scans); });

  thread_local std::vector<PartialResult> storage;
  storage.resize(threads_);
  PartialResult* const partials = storage.data();
  const auto pass = [&](bool final) {
    for_each_part([&](int part, Chunks& chunks) {
      if (!final) kernel_->identity(&partials[part]);
      cover_share(part, chunks, &partials[part], final);
    });
  };
  pass(false);
  if (supervisor_.is_stopped()) return;
  for (int part = 0; part < threads_; ++part) {
    PartialResult before;
    if (scans) before = *static_cast<PartialResult*>(result);
    kernel_->join(result, &partials[part]);
    if (scans) partials[part] = before;
  }
  if (scans) pass(true);
}

void HostRun::operator()(const abi::Kernel& kernel, bool is_variant, const abi::Launch& launch,
                         void* result) {
  kernel_ = &kernel;
  is_variant_ = is_variant;
  launch_ = &launch;
  if (head_.reducer_count > 0) return reduce(result);
  for_each_part([&](int part, Chunks& chunks) { cover_share(part, chunks, nullptr, false); });
}

}  // namespace kokkos_jit::kernel
