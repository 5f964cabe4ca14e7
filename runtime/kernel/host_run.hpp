// Shares a loop among the host's threads, tile by tile.
#pragma once

#include "runtime/kernel/pace.hpp"
#include "runtime/kernel/schedule.hpp"

namespace kokkos_jit::kernel {

class HostRun {
 public:
  // Without a `pace`, each part keeps to its own thread.
  HostRun(const Signature::Head& head, const Policy& policy, const Schedule& schedule,
          int64_t iterations, Pace* pace, Supervisor& supervisor);

  // Bit k is set if a variant may take the bounds of dimension k as constants.
  unsigned whole_axes() const;
  // `result` receives the joined partial results.
  void operator()(const abi::Kernel& kernel, bool is_variant, const abi::Launch& launch,
                  void* result);

 private:
  // One thread's way through one part.
  struct Walk {
    Chunks* chunks;
    void* partial;
    bool final;
    int64_t left_in_tile;
    abi::Lanes lanes;
  };

  template <class Work>
  void for_each_part(const Work& work) const;
  void cover_share(int part, Chunks& chunks, void* partial, bool final) const;
  void cover_tiles(Walk& walk, abi::Box& box, int n, int depth) const;
  void cover_in_chunks(Walk& walk, abi::Box& box, int n, int64_t count) const;
  void run(Walk& walk, const abi::Box& box, int64_t count) const;
  void reduce(void* result) const;
  int64_t side(int n, int depth) const;

  const Signature::Head& head_;
  const Policy& policy_;
  const Schedule& schedule_;
  int64_t iterations_;
  Pace* pace_;
  Supervisor& supervisor_;
  int threads_;
  // Threads share the flat index of the dimensions from this one, counted from the fastest, up.
  int first_shared_;
  int64_t shared_count_ = 1;

  const abi::Kernel* kernel_ = nullptr;
  const abi::Launch* launch_ = nullptr;
  bool is_variant_ = false;
};

}  // namespace kokkos_jit::kernel
