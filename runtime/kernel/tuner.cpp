#include "runtime/kernel/tuner.hpp"

#include <bit>
#include <limits>

#include "jit/cpu.hpp"
#include "jit/queue.hpp"
#include "runtime/device.hpp"
#include "runtime/kernel/function.hpp"
#include "runtime/lifecycle.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

// Records outlive releases, so their key and text hold nothing that a release changes.
constexpr const char* record_format = "1";

// Ranges within a factor of two share a study. Small extents shape the schedule, so they are exact.
uint64_t size_class(const Policy& policy) {
  uint64_t packed = 0;
  for (int k = 0; k < policy.rank; ++k) {
    const auto extent = static_cast<uint64_t>(policy.extent(k));
    packed = (packed << 8) | (extent <= small_extent ? extent : 64 + std::bit_width(extent));
  }
  return packed;
}

std::string to_record(const Schedule& schedule) {
  return concat(join(schedule.tile, " "), ' ', schedule.depth, ' ', schedule.team_size);
}

}  // namespace

void Tuner::Study::record(const Schedule& tried, double seconds) {
  // Another thread may have finished this trial meanwhile.
  if (!is_open() || tried != next()) return;
  double& fastest = seconds_[trials_++ % candidates_.size()];
  fastest = std::min(fastest, seconds);
  if (is_open()) return;
  best_ = std::ranges::min_element(seconds_) - seconds_.begin();
  cache::Fields entry;
  entry.add("name", name_);
  entry.add("key", key_parts_.encode());
  entry.add("schedule", to_record(next()));
  const cache::Key key = cache::make_key(name_, key_parts_);
  jit::store()->publish(key, cache::seal(key, entry));
  log::info(concat("finished ", name_));
}

Tuner::Study& Tuner::study_for(const Policy& policy, const Function& function,
                               const Signature& signature, bool aggressive,
                               const std::function<std::vector<Schedule>()>& candidates) {
  const auto [place, is_new] = studies_.try_emplace(size_class(policy));
  Study& study = place->second;
  latest_ = &study;
  if (!is_new) return study;

  // The name is in the key, so `describe` must keep its wording.
  const auto name = [&](bool with_names) {
    return "the tuning of " + function.describe(signature, with_names);
  };
  study.name_ = name(false);
  study.candidates_ = candidates();
  study.seconds_.assign(study.candidates_.size(), std::numeric_limits<double>::infinity());
  cache::Fields& parts = study.key_parts_;
  parts.add("tuning format", record_format);
  parts.add("source", cache::Digest::of(function.source().text).hex());
  parts.add("size", concat(place->first));
  parts.add("chip", !signature.on_device() ? concat(jit::native_cpu(), ", threads ", host_threads())
                                           : device::model());
  parts.add("level", aggressive ? "aggressive" : "basic");

  // Only a schedule that would have been tried here is taken from a record.
  const auto is_candidate = [&](const cache::Fields& entry) {
    study.best_ = std::ranges::find(study.candidates_, entry["schedule"], to_record) -
                  study.candidates_.begin();
    return study.best_ < study.candidates_.size();
  };
  const auto is_recorded = [&](const std::string& under) {
    return jit::store()->find(cache::make_key(under, parts), is_candidate).has_value();
  };
  // Records of version 0.1.0 name the parameters too.
  study.recalled_ =
      study.candidates_.size() > 1 && (is_recorded(study.name_) || is_recorded(name(true)));
  if (!study.recalled_) study.best_ = 0;
  if (study.recalled_ || study.candidates_.size() == 1)
    study.trials_ = Study::rounds * study.candidates_.size();
  return study;
}

std::string Tuner::text() const {
  if (latest_ == nullptr) return "off";
  if (latest_->recalled_) return "read from the cache";
  const size_t count = latest_->candidates_.size();
  if (count == 1) return "nothing to choose";
  return latest_->is_open() ? concat("trial ", latest_->trials_, " of ", Study::rounds * count)
                            : concat("the fastest of ", count);
}

}  // namespace kokkos_jit::kernel
