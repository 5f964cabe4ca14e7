#include "jit/worker/builder.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <ranges>
#include <set>
#include <thread>

#include "jit/inputs.hpp"
#include "jit/worker/scratch.hpp"
#include "jit/worker/toolchain.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

using namespace std::chrono_literals;
using cache::Fields;

// Thrown with the outcome of a compiler that did not succeed.
struct Failure : std::exception {
  explicit Failure(Outcome outcome) : outcome(std::move(outcome)) {}
  Outcome outcome;
};

class Builder {
 public:
  explicit Builder(const Order& order)
      : order_(order), places_(order.places()), store_(order.settings->store()) {}

  Result build() {
    try {
      bool compiled = false;
      const Fields entry = once(order_, [&] {
        compiled = true;
        return compile();
      });
      return {compiled ? Result::Kind::compiled : Result::Kind::found, entry["product"]};
    } catch (const Failure& failure) {
      const bool refused = failure.outcome.kind == Outcome::Kind::refused;
      return {refused ? Result::Kind::rejected : Result::Kind::broken,
              with_real_paths(failure.outcome.output)};
    }
  }

 private:
  // The entry of `order`, made by `make` unless another process gets there first.
  template <class Make>
  Fields once(const Order& order, Make make) {
    cache::Lock lock = store_.lock(order.key());
    acquire(lock, order.request.name);
    store_.refresh(order.key());
    if (auto entry = find_current(store_, order)) return std::move(*entry);

    Fields entry = make();
    entry.add("name", order.request.name);
    entry.add("key", order.key_parts().encode());
    if (inputs_held_still_) store_.publish(order.key(), cache::seal(order.key(), entry));
    return entry;
  }

  // The holder may be stopped and not dead, so patience has an end.
  void acquire(cache::Lock& lock, const std::string& name) const {
    if (lock.try_acquire()) return;
    log::info(concat("waiting for another process to compile ", name));
    const auto patience = std::min<std::chrono::milliseconds>(order_.settings->timeout(), 60s);
    const auto began = std::chrono::steady_clock::now();
    while (!lock.try_acquire()) {
      const auto waited = std::chrono::steady_clock::now() - began;
      if (waited > patience) {
        return log::warning(
            "lock", concat("waited ", patience.count(), " ms for another process to compile ", name,
                           "; compiling it here"));
      }
      std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 8, 5ms, 500ms));
    }
  }

  Fields compile() {
    const Scratch scratch(places_);
    write_file(source_file, order_.request.source);
    write_file(prelude_file, concat("#include <", order_.request.prelude, ">\n"));
    const std::vector<Toolchain> choices = toolchains(order_, places_);
    for (size_t i = 0;; ++i) {
      try {
        return compile_with(choices[i]);
      } catch (const Failure& failure) {
        if (failure.outcome.kind != Outcome::Kind::absent || i + 1 == choices.size()) throw;
        log::debug(failure.outcome.output);
      }
    }
  }

  Fields compile_with(const Toolchain& toolchain) {
    std::vector<std::string> inherited;
    if (!toolchain.precompile.empty()) {
      const Fields header = precompiled_header(toolchain);
      write_file(precompiled_file, header["product"]);
      inherited = header.all("input");
    }
    return invoke(toolchain, toolchain.compile, inherited);
  }

  Fields precompiled_header(const Toolchain& toolchain) {
    Request request;
    request.name = "precompiled " + order_.request.prelude;
    request.source = join(toolchain.precompile | std::views::drop(1), " ");
    const Order order = {request, order_.settings};
    if (auto entry = find_current(store_, order)) return std::move(*entry);
    return once(order, [&] { return invoke(toolchain, toolchain.precompile, {}); });
  }

  // `inherited` are inputs that have been recorded before.
  Fields invoke(const Toolchain& toolchain, const Command& command,
                const std::vector<std::string>& inherited) {
    const std::chrono::nanoseconds began = std::chrono::system_clock::now().time_since_epoch();
    std::filesystem::remove(product_file);
    Outcome outcome = run(command, order_.settings->timeout());
    if (outcome.kind != Outcome::Kind::succeeded) throw Failure(std::move(outcome));
    if (!std::filesystem::exists(product_file)) {
      throw Failure({Outcome::Kind::died, concat("the compiler ", command[0], " wrote nothing")});
    }

    Fields entry;
    entry.add("product", read_file(product_file));
    entry.add_all("input", inherited);
    std::set<std::string> files(toolchain.programs.begin(), toolchain.programs.end());
    files.merge(read_dependencies(read_file(dependency_file)));
    for (const std::string& line : inherited) files.erase(input_path(line));
    for (const std::string& file : files) {
      inputs_held_still_ &= record_input(entry, places_, file, began.count());
    }
    return entry;
  }

  std::string with_real_paths(std::string text) const {
    text = replace_all(std::move(text), Scratch::prefix, "");
    for (const auto& [name, target] : places_)
      text = replace_all(std::move(text), name + '/', target + '/');
    return text;
  }

  const Order& order_;
  const Places places_;
  cache::Store store_;
  bool inputs_held_still_ = true;
};

}  // namespace

Result build_order(const Order& order) { return Builder(order).build(); }

}  // namespace kokkos_jit::jit
