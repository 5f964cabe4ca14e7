#include "jit/lookup.hpp"

#include <algorithm>
#include <atomic>

#include "jit/cpu.hpp"
#include "jit/inputs.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {

std::optional<cache::Fields> find_runnable(cache::Store& store, const Order& order,
                                           std::string& stale) {
  const Request& request = order.request;
  if (!request.gpu.empty() || request.product != Product::shim || !order.settings->cpu().empty())
    return find_current(store, order, &stale);

  // Whatever served last is tried first, so that a job on a portable bundle wastes no calls.
  static std::atomic<size_t> last_served = 0;
  std::vector<std::string> cpus = portable_levels();
  cpus.insert(cpus.begin(), "native");
  const size_t first = last_served;
  for (size_t i = 0; i < cpus.size(); ++i) {
    const size_t choice = i == 0 ? first : i <= first ? i - 1 : i;
    auto settings = std::make_shared<Settings>(*order.settings);
    settings->set("ARCH", cpus[choice], "lookup");
    if (auto entry = find_current(store, {request, settings, order.environment}, &stale)) {
      last_served = choice;
      return entry;
    }
  }
  return std::nullopt;
}

std::string nearest_difference(cache::Store& store, const Order& order) {
  const cache::Key key = order.key();
  const cache::Fields ours = order.key_parts();
  std::vector<std::string> nearest;
  for (const cache::Key& relative : store.keys(&key)) {
    const cache::Fields entry = store.find(relative).value_or(cache::Fields());
    const auto theirs = cache::Fields::decode(entry["key"]);
    std::vector<std::string> differences;
    for (const auto& [part, value] : ours) {
      if (theirs[part] != value)
        differences.push_back(
            concat(part, " is '", value, "' here and '", theirs[part], "' there"));
    }
    if (entry["name"] == order.request.name &&
        (nearest.empty() || differences.size() < nearest.size()))
      nearest = differences;
  }
  return nearest.empty() ? "" : "the nearest entry in the cache differs: " + join(nearest, "; ");
}

}  // namespace kokkos_jit::jit
