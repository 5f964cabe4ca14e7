#include "cache/store.hpp"

#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::cache {
namespace {

void warn_unusable(const char* cause) {
  log::warning("cache", concat("the cache cannot be used (", cause,
                               "), so code is compiled anew; KOKKOS_JIT_CACHE_DIR moves it"));
}

}  // namespace

Store::Store(StoreOptions options) : options_(std::move(options)) {
  if (!options_.folder.empty()) {
    auto folder = std::make_unique<Folder>(options_.folder, options_.trust);
    writable_ = folder.get();
    layers_.push_back(std::move(folder));
  }
  for (const std::string& path : options_.layers) {
    layers_.push_back(std::make_unique<Folder>(path, Folder::Trust::chosen));
  }
}

std::optional<Fields> Store::find(const Key& key, const Accept& accept) {
  for (const auto& layer : layers_) {
    try {
      const std::optional<std::string> bytes = layer->read(key);
      if (!bytes) continue;
      Fields entry = unseal(key, *bytes);
      if (accept(entry)) return entry;
    } catch (const Damaged& damage) {
      log::warning("cache", concat("ignoring ", layer->location(key), ": ", damage.what()));
    } catch (const std::exception& error) {
      warn_unusable(error.what());
    }
  }
  return std::nullopt;
}

void Store::publish(const Key& key, std::string_view sealed) {
  if (writable_ == nullptr) return warn_unusable("there is no home folder");
  try {
    writable_->publish(key, sealed);
  } catch (const std::exception& error) {
    warn_unusable(error.what());
  }
}

Lock Store::lock(const Key& key) {
  try {
    if (writable_ != nullptr) {
      writable_->prepare(key);
      return Lock(concat(writable_->location(key), Folder::lock_suffix));
    }
  } catch (const std::exception& error) {
    warn_unusable(error.what());
  }
  return Lock("");
}

void Store::refresh(const Key& key) const {
  if (writable_ != nullptr) writable_->refresh(key);
}

}  // namespace kokkos_jit::cache
