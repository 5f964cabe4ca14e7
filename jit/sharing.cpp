#include "jit/sharing.hpp"

#include "cache/bundle.hpp"
#include "support/log.hpp"

namespace kokkos_jit::jit {

std::string pack_for_sharing(std::vector<Request> wanted, const Interrupt& interrupt) {
  // Every rank holds the bundle in memory.
  constexpr size_t most_bytes = size_t{64} << 20;
  std::vector<std::shared_ptr<Shim>> shims;
  shims.reserve(wanted.size());
  for (Request& request : wanted) shims.push_back(build_only(std::move(request)));

  std::map<cache::Key, std::string> sealed;
  for (const auto& shim : shims) {
    try {
      wait(shim, interrupt);
      const cache::Key key = shim->order().key();
      sealed[key] = cache::seal(key, shim->details());
    } catch (const CompileError&) {
      // Views work without their shims, and a source without its interface. A kernel has facts.
      if (!shim->request().facts.empty()) throw;
    }
  }

  const std::string ours = Order{{}, settings(), Environment::now()}.key_parts()["kokkos-jit"];
  size_t bytes = 0;
  const auto layers = store();
  for (const cache::Key& key : layers->keys(nullptr)) {
    if (bytes > most_bytes) {
      log::info("the cache is too large to share whole");
      break;
    }
    const std::optional<cache::Fields> entry = layers->find(key);
    if (!entry || !(*entry)["for compilers"].empty()) continue;
    const std::string version = cache::Fields::decode((*entry)["key"])["kokkos-jit"];
    if (version.empty() || version == ours)
      bytes += sealed.try_emplace(key, cache::seal(key, *entry)).first->second.size();
  }
  return cache::Bundle::encode(sealed);
}

}  // namespace kokkos_jit::jit
