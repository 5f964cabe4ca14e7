// Picks a schedule by timing the program's own launches, so that no kernel runs an extra time. The
// choice is kept in the cache, for each chip and each rough size of the range.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cache/entry.hpp"
#include "runtime/kernel/schedule.hpp"

namespace kokkos_jit::kernel {

class Function;

class Tuner {
 public:
  class Study {
   public:
    // The schedule for the next launch, and whether to time it.
    const Schedule& next() const {
      return candidates_[is_open() ? trials_ % candidates_.size() : best_];
    }
    bool is_open() const { return trials_ < rounds * candidates_.size(); }
    // A candidate that cannot run takes for ever.
    void record(const Schedule& tried, double seconds);

   private:
    friend class Tuner;
    // The best of these, since any one launch may be disturbed.
    static constexpr size_t rounds = 3;

    std::string name_;
    cache::Fields key_parts_;
    std::vector<Schedule> candidates_;
    std::vector<double> seconds_;
    size_t trials_ = 0;
    size_t best_ = 0;
    bool recalled_ = false;
  };

  // `candidates` is asked only for a range of a new size.
  Study& study_for(const Policy& policy, const Function& function, const Signature& signature,
                   bool aggressive, const std::function<std::vector<Schedule>()>& candidates);
  std::string text() const;

 private:
  std::map<uint64_t, Study> studies_;
  const Study* latest_ = nullptr;
};

}  // namespace kokkos_jit::kernel
