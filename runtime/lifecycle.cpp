#include "runtime/lifecycle.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <stdexcept>

#include "jit/loader.hpp"
#include "kokkos_jit/compat.hpp"
#include "runtime/device.hpp"
#include "runtime/device_blocks.hpp"
#include "runtime/errors.hpp"
#include "runtime/host.hpp"
#include "runtime/startup.hpp"
#include "runtime/tools.hpp"
#include "support/log.hpp"

namespace kokkos_jit {
namespace {

enum class Phase { unborn, running, ended };

std::atomic<Phase> phase = Phase::unborn;
bool owned = false;
int threads = 1;

constexpr Backend built_backends[] = {
// In Kokkos's order of preference.
#ifdef KOKKOS_ENABLE_CUDA
    Backend::cuda,
#endif
#ifdef KOKKOS_ENABLE_OPENMP
    Backend::openmp,
#endif
#ifdef KOKKOS_ENABLE_THREADS
    Backend::threads,
#endif
#ifdef KOKKOS_ENABLE_HPX
    Backend::hpx,
#endif
#ifdef KOKKOS_ENABLE_SERIAL
    Backend::serial,
#endif
};

void show_help_if_wanted(const Startup& startup) {
  if (startup.wants_help()) std::fputs(Startup::help().c_str(), stdout);
  if (startup.wants_tool_help()) tools::show_help(startup);
  if (startup.wants_help() || startup.wants_tool_help()) throw HelpShown();
}

void start_kokkos(const Startup& startup) {
  show_help_if_wanted(startup);
  if (device::is_built()) startup.check_devices(device::count());
  std::vector<std::string> words = {startup.program()};
  for (const auto& [name, value] : startup.options()) {
    if (std::string flag = compat::flag(name, value); !flag.empty()) words.push_back(flag);
  }
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  int count = static_cast<int>(words.size());
  const StartupEnvironment environment;
  Kokkos::initialize(count, arguments.data());
}

void after_fork_in_child() {
  device::abandon();
  if (default_host_backend() != Backend::openmp) threads = 1;
}

void attach() {
  jit::share_kokkos();
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): static only in Kokkos 3
  threads = Kokkos::DefaultHostExecutionSpace().concurrency();
#ifdef KOKKOS_ENABLE_CUDA
  device::attach(Kokkos::Cuda().cuda_device(), Kokkos::Cuda().cuda_stream());
#endif
  host::enter_kokkos(false);
  Kokkos::push_finalize_hook([] {
    phase = Phase::ended;
    device_blocks::free_all();
  });
  pthread_atfork(host::dismiss_threads, nullptr, after_fork_in_child);
  phase = Phase::running;
}

}  // namespace

bool initialize(const std::vector<std::string>& command_line) {
  if (is_running()) return false;
  if (is_finalized()) {
    throw std::runtime_error("Kokkos has been finalized, and cannot start again in this process");
  }
  if (Kokkos::is_initialized()) {
    attach();
    tools::connect(nullptr);
    return false;
  }
  const Startup startup(command_line);
  start_kokkos(startup);
  owned = true;
  attach();
  tools::connect(&startup);
  return true;
}

bool finalize() {
  if (!is_running() || !owned) return false;
  if (kokkos_survives_a_fence()) {
    phase = Phase::ended;
    compat::finalize_leniently();
  } else {
    // Finalizing would abort, and at exit Kokkos would complain that we did not.
    std::atexit([] { std::cerr.setstate(std::ios::failbit); });
  }
  phase = Phase::ended;
  return true;
}

bool is_initialized() { return Kokkos::is_initialized() && phase != Phase::ended; }
bool is_finalized() { return phase == Phase::ended || compat::is_finalized(); }
bool is_running() { return phase == Phase::running; }
bool owns_kokkos() { return owned; }
bool kokkos_is_usable() { return is_running() && (!device::is_built() || device::is_usable()); }

bool kokkos_survives_a_fence() noexcept {
  try {
    if (device::is_built() && kokkos_is_usable()) device::fence();
  } catch (const std::exception& error) {
    log::warning("device", error.what());
    return false;
  }
  return kokkos_is_usable();
}

int host_threads() { return threads; }
bool allows_threads() { return compat::allows_threads; }

bool is_available(Backend backend) { return std::ranges::count(built_backends, backend) != 0; }

Backend default_backend() { return built_backends[0]; }
Backend default_host_backend() { return built_backends[device::is_built() ? 1 : 0]; }

int openmp_version() {
#ifdef KOKKOS_ENABLE_OPENMP
  return _OPENMP;
#else
  return -1;
#endif
}

const void* kokkos_identity() { return compat::identity(); }
std::string kokkos_configuration() { return compat::configuration(); }
std::string_view view_hooks() { return compat::view_hooks; }

}  // namespace kokkos_jit
