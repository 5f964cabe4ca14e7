#include "runtime/kernel/shield.hpp"

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <utility>

#include "runtime/errors.hpp"
#include "runtime/host.hpp"

namespace kokkos_jit::kernel {
namespace {

enum Ending { returned, left, terminated, divided };

struct Shield {
  sigjmp_buf exit;
  int parallel_level;
  std::exception_ptr thrown;
};

thread_local Shield* innermost = nullptr;

// OpenMP would wait for ever for a thread that jumped out of a region.
bool can_leave() {
  return innermost != nullptr && innermost->parallel_level == host::parallel_level();
}

// More launches than this at once go unnamed.
std::atomic<const char*> running_kernels[16];

constexpr int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
struct sigaction earlier_actions[NSIG];
std::terminate_handler earlier_terminate = nullptr;

// A signal handler may not allocate.
template <class... Text>
void say(Text... parts) {
  for (const char* text : {parts...}) {
    if (write(STDERR_FILENO, text, std::strlen(text)) < 0) return;
  }
}

void name_running_kernels(int signal) {
  // Threads tend to crash together, and the second would end the process in mid-sentence.
  static std::atomic_flag is_speaking;
  constexpr timespec millisecond = {0, 1'000'000};
  for (int tries = 0; tries < 1000 && is_speaking.test_and_set(); ++tries)
    nanosleep(&millisecond, nullptr);
  for (auto& slot : running_kernels) {
    // Taking the name makes sure that it is said once, however many threads crash.
    const char* name = slot.exchange(nullptr);
    if (name == nullptr) continue;
    say("kokkos-jit: the process crashed while the kernel '", name, "' was running",
        signal == SIGSEGV || signal == SIGBUS ? "; opt=\"errctl=basic\" checks its indices\n"
                                              : "\n");
  }
  is_speaking.clear();
}

void on_crash(int signal, siginfo_t* info, void* context) {
  if (signal == SIGFPE && info->si_code == FPE_INTDIV && can_leave())
    siglongjmp(innermost->exit, divided);
  name_running_kernels(signal);
  const struct sigaction& earlier = earlier_actions[signal];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
}

void on_terminate() {
  if (can_leave()) {
    innermost->thrown = std::current_exception();
    // The exception counts as being handled, and the jump passes no end of a catch block.
    if (innermost->thrown) __cxxabiv1::__cxa_end_catch();
    siglongjmp(innermost->exit, terminated);
  }
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const abi::Fault& fault) {
    say(fault.message, "\n");
  } catch (...) {  // NOLINT(bugprone-empty-catch): the C++ library's own handler shows it
  }
  earlier_terminate();
}

void install_handlers() {
  struct sigaction action = {};
  action.sa_sigaction = on_crash;
  // The jump does not restore the signal mask, so the handler must not change it.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  for (const int signal : crash_signals) sigaction(signal, &action, &earlier_actions[signal]);
  earlier_terminate = std::set_terminate(on_terminate);
  // The other threads, and their launches, stay with the parent.
  pthread_atfork(nullptr, nullptr, [] {
    for (auto& slot : running_kernels) slot = nullptr;
  });
}

// It has no variable that the jump could leave stale.
[[gnu::noinline]] Ending run_until_jump(Shield& shield, void (*work)(const void*),
                                        const void* state) {
  switch (sigsetjmp(shield.exit, 0)) {
    case returned:
      work(state);
      return returned;
    case terminated:
      return terminated;
    case divided:
      return divided;
    default:
      return left;
  }
}

}  // namespace

std::exception_ptr run_shielded(void (*work)(const void*), const void* state,
                                const abi::Fault* fault) {
  Shield shield;
  shield.parallel_level = host::parallel_level();
  Shield* const outer = std::exchange(innermost, &shield);
  const Ending ending = run_until_jump(shield, work, state);
  innermost = outer;
  if (ending == divided)
    return std::make_exception_ptr(
        DivisionByZero("an integer was divided by zero, or the quotient overflowed"));
  if (ending != terminated || shield.thrown) return std::move(shield.thrown);
  if (fault != nullptr && fault->kind != abi::Fault::Kind::none)
    return std::make_exception_ptr(*fault);
  return std::make_exception_ptr(
      std::runtime_error("the kernel threw from a noexcept function, or called std::terminate"));
}

void leave_shield() { siglongjmp(innermost->exit, left); }

Running::Running(const char* name) {
  [[maybe_unused]] static const bool installed = (install_handlers(), true);
  for (auto& slot : running_kernels) {
    if (const char* none = nullptr; slot.compare_exchange_strong(none, name)) {
      slot_ = &slot;
      return;
    }
  }
}

}  // namespace kokkos_jit::kernel
