// Rebuilds a hot kernel in the background with what has stayed the same as constants, and uses that
// build for the launches whose facts agree.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "jit/kernel_options.hpp"
#include "jit/queue.hpp"
#include "runtime/kernel/signature.hpp"

namespace kokkos_jit::kernel {

class Function;

// A table of abi::fact.
struct Facts {
  // What holds for every launch under these options.
  static Facts general(const jit::KernelOptions& options, const Signature& signature);
  std::string text() const;

  std::vector<int64_t> values;
};

// What is true of one launch. Each fact is worked out only when it is asked for.
class Circumstances {
 public:
  // Bit k of `whole_axes` is set if no thread gets just part of dimension k.
  Circumstances(const Policy& policy, const Arguments& arguments, unsigned whole_axes)
      : policy_(policy), arguments_(arguments), whole_axes_(whole_axes) {}

  int64_t fact(int slot) const;
  // The first argument with offsets beyond 32 bits; `arguments.count` if the range has; else -1.
  int too_wide() const;
  // Whether two arrays could be the same memory at different addresses, as two maps of a file are.
  bool may_share_pages(int64_t iterations) const;

 private:
  bool disjoint() const;
  int64_t about_argument(int position, int detail) const;

  const Policy& policy_;
  const Arguments& arguments_;
  unsigned whole_axes_;
};

class Specializer {
 public:
  static constexpr size_t max_variants = 4;

  // The number of the loaded variant that suits, or -1. May queue a new one.
  int choose(const Circumstances& launch, int64_t iterations, const jit::Shim& general,
             const jit::KernelOptions& options, const Signature& signature);
  const abi::Kernel& entry(int variant) const {
    return *variants_[variant].shim->entry<abi::Kernel>();
  }
  // Whether the time that this launch takes could make the kernel hot.
  bool wants_time() const;
  void add_time(double seconds);
  // Whether the code that runs is about to change.
  bool is_building() const { return !variants_.empty() && variants_.back().shim->is_pending(); }

  std::string text(int variant, const Function& function, const Signature& signature) const;

 private:
  struct Variant {
    std::vector<std::pair<int, int64_t>> guard;
    std::shared_ptr<jit::Shim> shim;
    // Once it is loaded: whether nothing tells it from the general code.
    std::optional<bool> is_alike;

    bool is_usable();
  };

  void observe(const Circumstances& launch, const jit::KernelOptions& options,
               const Signature& signature);
  void build(const jit::Shim& general, const jit::KernelOptions& options,
             const Signature& signature);

  std::vector<Variant> variants_;
  std::optional<std::string> objection_;  // to any variant; known from the first launch on
  // Of the launches since the last variant, that none suited.
  std::vector<std::pair<int, int64_t>> steady_;
  int launches_ = 0;
  int64_t work_ = 0;
};

}  // namespace kokkos_jit::kernel
