#include "jit/worker/builder.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <ranges>
#include <set>
#include <thread>

#include "jit/inputs.hpp"
#include "jit/lean_check.hpp"
#include "jit/worker/output.hpp"
#include "jit/worker/scratch.hpp"
#include "jit/worker/search.hpp"
#include "jit/worker/slot.hpp"
#include "jit/worker/toolchain.hpp"
#include "jit/worker/variant_check.hpp"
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
  Builder(const Order& order, bool background)
      : order_(order),
        places_(order.places()),
        store_(order.settings->store()),
        background_(background) {}

  Result build() {
    try {
      // Background work may wait long for a slot, and must not hold the entry's lock meanwhile.
      if (background_) take_slot();
      const Fields entry = once(order_, [&] { return compile(); });
      return {compiling_ ? Result::Kind::compiled : Result::Kind::found, entry.encode()};
    } catch (const Failure& failure) {
      const Outcome::Kind kind = failure.outcome.kind;
      return {kind == Outcome::Kind::refused  ? Result::Kind::rejected
              : kind == Outcome::Kind::absent ? Result::Kind::no_compiler
                                              : Result::Kind::broken,
              with_real_paths(failure.outcome.output)};
    }
  }

 private:
  // The entry of `order`, made by `make` unless another process gets there first.
  template <class Make>
  Fields once(const Order& order, Make make) {
    cache::Lock lock = store_.lock(order.key());
    if (!lock.try_acquire()) {
      if (!compiling_) slot_.reset();
      acquire(lock, std::min<std::chrono::milliseconds>(order.settings->timeout(), 60s),
              "another process to compile " + order.request.name);
    }
    store_.refresh(order.key());
    if (auto entry = find_current(store_, order)) return std::move(*entry);

    Fields entry = make();
    entry.add("name", order.request.name);
    entry.add("key", order.key_parts().encode());
    if (is_cacheable_) store_.publish(order.key(), cache::seal(order.key(), entry));
    return entry;
  }

  // A holder may be stopped and not dead, so patience has an end.
  template <class Resource>
  void acquire(Resource& resource, std::chrono::milliseconds patience,
               const std::string& what) const {
    if (resource.try_acquire()) return;
    log::info("waiting for " + what);
    const auto began = std::chrono::steady_clock::now();
    bool announced = false;
    while (!resource.try_acquire()) {
      const auto waited = std::chrono::steady_clock::now() - began;
      if (waited > patience)
        return log::warning(
            "lock", concat("waited ", patience.count(), " ms for ", what, "; compiling here"));
      if (!compiling_ && parent_is_gone()) throw std::runtime_error("nobody needs this any more");
      if (!background_ && waited > 1s && !std::exchange(announced, true))
        log::progress("waiting for " + what);
      std::this_thread::sleep_for(pause_between_tries(resource, waited));
    }
  }

  // Each try is a request to a file server that a whole cluster may share.
  static std::chrono::nanoseconds pause_between_tries(const cache::Lock& /*lock*/,
                                                      std::chrono::nanoseconds waited) {
    return std::clamp<std::chrono::nanoseconds>(waited / 8, 5ms, 500ms);
  }

  // A worker that slept longer would lose every free slot to those that have just started.
  static std::chrono::nanoseconds pause_between_tries(const Slot& slot,
                                                      std::chrono::nanoseconds /*waited*/) {
    return slot.is_urgent() ? 5ms : 25ms;
  }

  void take_slot() {
    if (slot_) return;
    acquire(slot_.emplace(*order_.settings, background_), order_.settings->timeout(),
            "one of this node's compilers (KOKKOS_JIT_JOBS)");
  }

  // A compiler that dies ends the search, so that it is not taken for a verdict on the source.
  Fields compile() {
    take_slot();
    compiling_ = true;
    defer_signals();
    const Scratch scratch(places_);
    // The linker reads this itself, so the paths pass through no shell of nvcc's.
    if (const auto folders = library_folders(order_.request); !folders.empty()) {
      setenv("LD_RUN_PATH", join(folders, ":").c_str(), 1);
    }
    write_file(bitcode_file, order_.request.bitcode);
    Failure last({Outcome::Kind::absent, "there is no compiler for this"});
    for (const Attempt& attempt : order_.request.attempts) {
      for (const Toolchain& toolchain : toolchains(order_, attempt, places_)) {
        try {
          return compile_with(attempt, toolchain);
        } catch (const Failure& failure) {
          if (failure.outcome.kind == Outcome::Kind::died) throw;
          log::debug(failure.outcome.output);
          last = failure;
          if (!another_compiler_may_succeed(failure.outcome)) break;
        }
      }
    }
    throw Failure(std::move(last.outcome));
  }

  Fields compile_with(const Attempt& attempt, const Toolchain& toolchain) {
    write_file(source_file, "#include <kokkos_jit/features.hpp>\n" + attempt.source);
    write_file(prelude_file, concat(toolchain.definitions, "#include <", attempt.prelude, ">\n"));
    std::vector<std::string> inherited;
    if (!toolchain.precompile.empty()) {
      const Fields header = precompiled_header(attempt, toolchain);
      write_file(precompiled_file, header["product"]);
      inherited = header.all("input");
    }
    auto [entry, printed, texts] = invoke(order_, toolchain, toolchain.compile, inherited);
    const Request& request = order_.request;
    if (const std::string token = attempt.needs == Needs::lean ? telling_token(texts) : "";
        !token.empty()) {
      throw Failure({Outcome::Kind::refused, concat("`", token, "` needs Kokkos's own headers")});
    }
    const std::string digest = users_inputs_digest(entry);
    if (request.bitcode.empty() && !request.same_inputs_as.empty() &&
        request.same_inputs_as != digest) {
      throw Failure({Outcome::Kind::died, "a header has changed since the kernel was loaded"});
    }
    entry.add("users' inputs", digest);
    const bool is_jammed = printed.find("unroll and jammed") != std::string::npos;
    entry.add("route", concat(toolchain.route, is_jammed ? ", jammed" : ""));
    entry.add_all("warning", serious_warnings(replace_all(printed, Scratch::prefix, "")));
    if (request.style.has_variants)
      entry.add("no variants", objection_to_variants(entry, toolchain));
    if (toolchain.keeps_bitcode) entry.add("bitcode", read_file(bitcode_file));
    if (attempt.needs >= Needs::kokkos_headers) entry.add("uses Kokkos", "yes");
    return entry;
  }

  std::string objection_to_variants(const Fields& entry, const Toolchain& toolchain) const {
    const Style& style = order_.request.style;
    const bool checks_rounding = !toolchain.settles_rounding && !style.fast_math;
    if (checks_rounding && style.always_fuses)
      return "with fma=on, this compiler fuses as it likes";
    if (order_.request.gpu.empty())
      return objection_to_host_variants(entry["product"], checks_rounding);
    return objection_to_device_variants(
        std::filesystem::exists(ptx_file) ? read_file(ptx_file) : "", checks_rounding);
  }

  Fields precompiled_header(const Attempt& attempt, const Toolchain& toolchain) {
    Request request;
    request.name = "precompiled " + attempt.prelude;
    request.attempts = {
        {attempt.needs, attempt.prelude, join(toolchain.precompile | std::views::drop(1), " ")}};
    const Order order = {request, order_.settings, order_.environment};
    if (auto entry = find_current(store_, order)) return std::move(*entry);
    try {
      return once(order, [&] {
        Fields entry = invoke(order, toolchain, toolchain.precompile, {}).entry;
        entry.add("for compilers", "yes");
        return entry;
      });
    } catch (Failure& failure) {
      // It is not the user's source that this compiler cannot read.
      if (failure.outcome.kind == Outcome::Kind::refused)
        failure.outcome.kind = Outcome::Kind::absent;
      throw;
    }
  }

  struct Built {
    Fields entry;
    std::string printed;
    std::vector<std::string> texts;  // of the user's source and headers
  };

  // If an input is written meanwhile, nobody knows which version the compiler read.
  Built invoke(const Order& order, const Toolchain& toolchain, const Command& command,
               const std::vector<std::string>& inherited) {
    for (int tries = 0; tries < 3; ++tries) {
      if (auto built = invoke_once(order, toolchain, command, inherited)) return std::move(*built);
    }
    throw Failure({Outcome::Kind::died, "a header or archive keeps changing during the compile"});
  }

  // `inherited` are inputs that have been recorded before.
  std::optional<Built> invoke_once(const Order& order, const Toolchain& toolchain,
                                   const Command& command,
                                   const std::vector<std::string>& inherited) {
    const std::chrono::nanoseconds began = std::chrono::system_clock::now().time_since_epoch();
    std::filesystem::remove(product_file);
    write_file(dependency_file, "");
    Outcome outcome = run(command, order.settings->timeout());
    if (outcome.kind != Outcome::Kind::succeeded) throw Failure(std::move(outcome));
    if (!std::filesystem::exists(product_file)) {
      throw Failure({Outcome::Kind::died, concat("the compiler ", command[0], " wrote nothing")});
    }

    Fields entry;
    entry.add("product", read_file(product_file));
    entry.add_all("input", inherited);
    for (const std::string& name : toolchain.variables) record_variable(entry, order, name);

    std::set<std::string> installed = read_dependencies(read_file(dependency_file));
    Search search(order, installed);
    installed.insert(toolchain.inputs.begin(), toolchain.inputs.end());
    for (const std::string& line : inherited) installed.erase(input_path(line));
    for (const std::string& file : search.files) installed.erase(file);
    bool held_still = true;
    for (const auto& [files, use] : {std::pair(&installed, Use::brought_in),
                                     {&search.files, Use::named},
                                     {&search.tried, Use::tried}}) {
      for (const std::string& file : *files)
        held_still &= record_input(entry, places_, file, use, began.count());
    }
    is_cacheable_ &= search.is_complete;
    if (!held_still) return std::nullopt;
    return Built{std::move(entry), std::move(outcome.output), std::move(search.texts)};
  }

  std::string with_real_paths(std::string text) const {
    return resolve_all(places_, replace_all(std::move(text), Scratch::prefix, ""));
  }

  const Order& order_;
  const Places places_;
  cache::Store store_;
  bool background_;
  std::optional<Slot> slot_;
  bool compiling_ = false;
  bool is_cacheable_ = true;
};

}  // namespace

Result build_order(const Order& order, bool background) {
  return Builder(order, background).build();
}

}  // namespace kokkos_jit::jit
