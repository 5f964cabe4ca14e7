#include "jit/sharing.hpp"

#include "cache/bundle.hpp"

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
      const cache::Key key =
          cache::make_key(shim->name(), cache::Fields::decode(shim->details()["key"]));
      sealed[key] = cache::seal(key, shim->details());
    } catch (const CompileError&) {
      // Views work without their shims, and a source without its interface. A kernel has facts.
      if (!shim->request().facts.empty()) throw;
    }
  }

  const std::string ours = Order{{}, settings()}.key_parts()["kokkos-jit"];
  size_t bytes = 0;
  store()->for_each(nullptr, [&](const cache::Key& key, const cache::Fields& entry) {
    const std::string version = cache::Fields::decode(entry["key"])["kokkos-jit"];
    if (bytes > most_bytes || !entry["for compilers"].empty() ||
        (!version.empty() && version != ours))
      return;
    bytes += sealed.try_emplace(key, cache::seal(key, entry)).first->second.size();
  });
  return cache::Bundle::encode(sealed);
}

}  // namespace kokkos_jit::jit
