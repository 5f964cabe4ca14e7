#include "runtime/replay.hpp"

#include "runtime/kernel/first_records.hpp"
#include "runtime/kernel/generate.hpp"
#include "runtime/kernel/recipe.hpp"
#include "runtime/shims.hpp"

namespace kokkos_jit {

std::optional<jit::Request> replay(const cache::Fields& recorded, const jit::Interrupt& interrupt) {
  const cache::Fields recipe = kernel::migrate_record(recorded);
  const std::string chosen = jit::settings()->gpu();
  const std::string gpu = recipe["gpu"].empty() || chosen.empty() ? recipe["gpu"] : chosen;
  if (recipe["options"].empty()) return request_named(recipe["name"], gpu, recipe.all("include"));

  const auto source = std::make_shared<kernel::Source>(kernel::source_in(recipe));
  source->check();
  source->read_interface(interrupt);
  if (recipe["function"].empty()) return std::nullopt;
  return kernel::generate({source, recipe["function"]}, kernel::signature_in(recipe), gpu);
}

}  // namespace kokkos_jit
