#include "runtime/kernel/specializer.hpp"

#include "runtime/kernel/function.hpp"
#include "runtime/kernel/schedule.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

namespace slots = abi::fact;
using Options = jit::KernelOptions;

// A kernel is hot after this many launches with this many iterations in all, or with this much time
// on the host. A launch counts as a few iterations, so that any kernel gets there in the end.
constexpr int hot_launches = 3;
constexpr int64_t hot_work = int64_t{1} << 18;
constexpr double hot_seconds = 0.02;
constexpr int64_t work_of_a_launch = 64;

// Leaves room for a stencil's reach, and for the last block's spare threads.
constexpr int64_t narrow_limit = (int64_t{1} << 31) - (1 << 24);

constexpr int per_argument = slots::argument(1) - slots::argument(0);

int64_t integer_value(DType dtype, const abi::Value& value) {
  const DTypeRow& about = row(dtype);
  if (about.kind != 'i' && about.kind != 'u' && about.kind != 'b') return slots::unknown;
  uint64_t bits = 0;
  std::memcpy(&bits, value.bytes, sizeof bits);
  const int spare = 64 - (8 * about.size);
  return about.kind == 'i' ? static_cast<int64_t>(bits << spare) >> spare
                           : static_cast<int64_t>(bits << spare >> spare);
}

bool may_assume(int slot, const Options& options) {
  if (slot == slots::disjoint) return options.noalias;
  if (slot == slots::narrow)
    return options.narrow && options.index_mode == Options::IndexMode::automatic;
  return options.specialize;
}

std::string fact_text(int slot, int64_t value, const Function& function,
                      const Signature& signature) {
  if (slot == slots::disjoint) return "arguments do not overlap";
  if (slot == slots::narrow) return "32-bit indices";
  if (slot < slots::argument(0))
    return concat(slot < slots::end ? "begin[" : "end[", (slot - slots::begin) % max_rank,
                  "] = ", value);
  const int position = (slot - slots::argument(0)) / per_argument;
  const int detail = slot - slots::argument(position);
  std::string name = function.parameter_name(signature, position);
  if (name.empty()) name = concat("argument", position + 1);
  if (signature.types[position].kind != ArgumentType::Kind::view) return concat(name, " = ", value);
  return concat(name, detail < max_rank ? ".extent(" : ".stride(", detail % max_rank,
                ") = ", value);
}

}  // namespace

Facts Facts::general(const Options& options, const Signature& signature) {
  Facts facts = {
      std::vector(slots::argument(static_cast<int>(signature.types.size())), slots::unknown)};
  facts.values[slots::narrow] =
      options.index_mode == Options::IndexMode::int32 ? 1 : slots::unknown;
  facts.values[slots::checked] = options.errctl != Options::Checks::off ? 1 : slots::unknown;
  return facts;
}

std::string Facts::text() const {
  return replace_all(join(values, ","), concat(slots::unknown), "?");
}

bool Circumstances::disjoint() const {
  // An array of pairs would be cleared, which takes a tenth of a small launch's time.
  const char* begins[max_arguments];
  const char* ends[max_arguments];
  int count = 0;
  for (int i = 0; i < arguments_.count; ++i) {
    const View* view = arguments_.view(i);
    if (view == nullptr) continue;
    const auto [begin, end] = view->footprint();
    for (int j = 0; j < count; ++j) {
      if (std::less()(begin, ends[j]) && std::less()(begins[j], end)) return false;
    }
    begins[count] = begin;
    ends[count++] = end;
  }
  return true;
}

bool Circumstances::may_share_pages(int64_t iterations) const {
  const View* foreign[max_arguments];
  int count = 0;
  for (int i = 0; i < arguments_.count; ++i) {
    const View* view = arguments_.view(i);
    if (view != nullptr && view->residence == Space::host &&
        memory::has_unknown_origin(view->record))
      foreign[count++] = view;
  }
  // Asking the system takes longer than a variant would save in a small launch.
  constexpr int64_t worth_asking = int64_t{1} << 14;
  return count > 1 &&
         std::count_if(foreign, foreign + count, [&](const View* view) {
           return memory::may_be_mapped(view->record, view->data, iterations >= worth_asking);
         }) > 1;
}

int Circumstances::too_wide() const {
  for (int i = 0; i < arguments_.count; ++i) {
    const View* view = arguments_.view(i);
    int64_t reach = 0;
    for (int k = 0; view != nullptr && k < view->rank(); ++k)
      reach += (view->extents[k] - 1) * std::abs(view->strides[k]);
    if (reach > narrow_limit) return i;
  }
  int64_t count = 1;
  for (int k = 0; k < policy_.rank; ++k) {
    count *= policy_.extent(k);
    if (policy_.box.begin[k] < -narrow_limit || std::max(count, policy_.box.end[k]) > narrow_limit)
      return arguments_.count;
  }
  return -1;
}

int64_t Circumstances::about_argument(int position, int detail) const {
  const ArgumentType& type = arguments_.types[position];
  if (type.kind == ArgumentType::Kind::number) {
    return detail == 0 ? integer_value(type.view.dtype, arguments_.values[position])
                       : slots::unknown;
  }
  const View* view = arguments_.view(position);
  if (view == nullptr || detail % max_rank >= view->rank()) return slots::unknown;
  if (detail >= max_rank) return view->strides[detail - max_rank];
  return view->extents[detail] <= small_extent ? view->extents[detail] : slots::unknown;
}

int64_t Circumstances::fact(int slot) const {
  if (slot >= slots::argument(0)) {
    return about_argument((slot - slots::argument(0)) / per_argument,
                          (slot - slots::argument(0)) % per_argument);
  }
  if (slot == slots::disjoint) return disjoint() ? 1 : slots::unknown;
  if (slot == slots::narrow) return too_wide() < 0 ? 1 : slots::unknown;
  if (slot < slots::begin) return slots::unknown;
  const int axis = (slot - slots::begin) % max_rank;
  if (axis >= policy_.rank || (whole_axes_ & (1U << axis)) == 0 ||
      policy_.extent(axis) > small_extent)
    return slots::unknown;
  return slot < slots::end ? policy_.box.begin[axis] : policy_.box.end[axis];
}

bool Specializer::Variant::is_usable() {
  if (!is_alike && shim->is_ready()) is_alike = shim->details()["no variants"].empty();
  return is_alike.value_or(false);
}

int Specializer::choose(const Circumstances& launch, int64_t iterations, const jit::Shim& general,
                        const Options& options, const Signature& signature) {
  if (!objection_) objection_ = general.details()["no variants"];
  if (!objection_->empty() || launch.may_share_pages(iterations)) return -1;
  const auto is_true = [&](const std::pair<int, int64_t>& fact) {
    return launch.fact(fact.first) == fact.second;
  };
  for (int i = 0; i < std::ssize(variants_); ++i) {
    if (std::ranges::all_of(variants_[i].guard, is_true)) return variants_[i].is_usable() ? i : -1;
  }
  if (variants_.size() == max_variants || (launches_ > 0 && steady_.empty())) return -1;
  if (launches_ == 0) observe(launch, options, signature);
  std::erase_if(steady_, std::not_fn(is_true));
  launches_ = std::min(launches_ + 1, hot_launches);
  work_ += std::min(iterations, hot_work) + work_of_a_launch;
  if (launches_ == hot_launches && work_ >= hot_work && !steady_.empty())
    build(general, options, signature);
  return -1;
}

bool Specializer::wants_time() const { return !steady_.empty() && work_ < hot_work; }

void Specializer::add_time(double seconds) {
  work_ += static_cast<int64_t>(seconds / hot_seconds * hot_work);
}

void Specializer::observe(const Circumstances& launch, const Options& options,
                          const Signature& signature) {
  // The last variant has no numbers in it, so that it suits whatever comes later.
  const bool is_last = variants_.size() + 1 == max_variants;
  const int count =
      is_last ? slots::begin : slots::argument(static_cast<int>(signature.types.size()));
  for (int slot = 0; slot < count; ++slot) {
    const int64_t value = may_assume(slot, options) ? launch.fact(slot) : slots::unknown;
    if (value != slots::unknown) steady_.emplace_back(slot, value);
  }
}

void Specializer::build(const jit::Shim& general, const Options& options,
                        const Signature& signature) {
  Facts facts = Facts::general(options, signature);
  for (const auto& [slot, value] : steady_) facts.values[slot] = value;
  jit::Request request = general.request();
  request.name = "a variant of " + request.name;
  request.product = jit::Product::specialization;
  request.facts = facts.text();
  request.bitcode = general.details()["bitcode"];
  // Only the attempt that worked.
  const bool was_lean = general.details()["uses Kokkos"].empty();
  request.attempts = {was_lean ? request.attempts.front() : request.attempts.back()};
  request.same_inputs_as = general.details()["users' inputs"];
  variants_.push_back({std::exchange(steady_, {}), jit::submit(std::move(request)), {}});
  launches_ = 0;
  work_ = 0;
}

std::string Specializer::text(int variant, const Function& function,
                              const Signature& signature) const {
  if (variant < 0)
    return objection_.value_or("").empty() ? "general"
                                           : concat("general, since ", objection_.value_or(""));
  std::vector<std::string> words;
  for (const auto& [slot, value] : variants_[variant].guard)
    words.push_back(fact_text(slot, value, function, signature));
  return concat("specialized ", variant + 1, " of ", variants_.size(), " (",
                variants_[variant].shim->details()["route"], "): ", join(words, ", "));
}

}  // namespace kokkos_jit::kernel
