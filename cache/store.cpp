#include "cache/store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "cache/bundle.hpp"
#include "cache/upkeep.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::cache {
namespace {

void warn_unusable(const char* cause) {
  log::warning("cache", concat("the cache cannot be used (", cause,
                               "), so code is compiled anew; KOKKOS_JIT_CACHE_DIR moves it"));
}

std::optional<Fields> read_intact(Layer& layer, const Key& key) {
  try {
    if (const std::optional<std::string> bytes = layer.read(key)) return unseal(key, *bytes);
  } catch (const Damaged& damage) {
    log::warning("cache", concat("ignoring ", layer.location(key), ": ", damage.what()));
  } catch (const std::exception& error) {
    warn_unusable(error.what());
  }
  return std::nullopt;
}

// A folder or a bundle; which, is found out at the first use.
class ReadOnlyLayer final : public Layer {
 public:
  explicit ReadOnlyLayer(std::string path) : path_(std::move(path)) {}
  ReadOnlyLayer(const ReadOnlyLayer&) = delete;
  ReadOnlyLayer& operator=(const ReadOnlyLayer&) = delete;
  ~ReadOnlyLayer() override { delete opened_.load(); }

  std::optional<std::string> read(const Key& key) override { return opened().read(key); }
  std::vector<Key> keys(const Key* like) override { return opened().keys(like); }
  std::string location(const Key& key) const override { return opened().location(key); }

 private:
  std::unique_ptr<Layer> open_it() const {
    try {
      File file(path_, O_RDONLY | O_NONBLOCK);
      struct stat status = {};
      if (fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode))
        return std::make_unique<Bundle>(std::move(file), path_);
    } catch (const std::exception& error) {
      log::warning(path_, concat("in KOKKOS_JIT_CACHE_PATH, ", error.what()));
    }
    return std::make_unique<Folder>(path_, Folder::Trust::chosen);
  }

  // One thread opens it. The claim is a pid and not a lock, so that a forked child can take it
  // over.
  Layer& opened() const {
    while (opened_ == nullptr) {
      if (const pid_t self = getpid(); opener_.exchange(self) == self) {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      } else if (opened_ == nullptr) {
        opened_ = open_it().release();
      }
    }
    return *opened_;
  }

  std::string path_;
  mutable std::atomic<Layer*> opened_ = nullptr;
  mutable std::atomic<pid_t> opener_ = 0;
};

}  // namespace

Store::Store(StoreOptions options, std::shared_ptr<Layer> first) : options_(std::move(options)) {
  if (first) layers_.push_back(std::move(first));
  if (!options_.folder.empty()) {
    auto folder = std::make_unique<Folder>(options_.folder, options_.trust);
    writable_ = folder.get();
    layers_.push_back(std::move(folder));
  }
  for (const std::string& path : options_.layers) {
    layers_.push_back(std::make_unique<ReadOnlyLayer>(path));
  }
}

std::optional<Fields> Store::find(const Key& key, const Accept& accept) {
  for (const auto& layer : layers_) {
    if (std::optional<Fields> entry = read_intact(*layer, key);
        entry && (!accept || accept(*entry)))
      return entry;
  }
  return std::nullopt;
}

std::vector<Key> Store::keys(const Key* like, Trouble trouble) {
  std::vector<Key> found;
  std::set<Key> seen;
  for (const auto& layer : layers_) {
    try {
      for (const Key& key : layer->keys(like)) {
        if (seen.insert(key).second) found.push_back(key);
      }
    } catch (const std::runtime_error& error) {
      if (trouble == Trouble::throws) throw;
      warn_unusable(error.what());
    }
  }
  return found;
}

void Store::publish(const Key& key, std::string_view sealed) {
  if (writable_ == nullptr) return warn_unusable("there is no home folder");
  try {
    writable_->publish(key, sealed);
    prune_after_publishing(options_.folder, options_.capacity, key, sealed.size());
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
