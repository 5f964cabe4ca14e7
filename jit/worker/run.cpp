#include "jit/worker/run.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "jit/worker/output.hpp"
#include "jit/worker_process.hpp"
#include "support/file.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

// What shells and the dynamic loader exit with when a program cannot start.
constexpr int cannot_start = 127;
constexpr size_t longest_output = size_t{16} << 20;

[[noreturn]] void become(const Command& command, const File& output) {
  // A group of its own, so that the time limit reaches the compiler's children too.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // When memory runs out, the kernel should take the compiler and not the user's program.
  if (const File score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)); score) {
    dprintf(score.descriptor(), "1000");
  }
  dup2(output.descriptor(), STDOUT_FILENO);
  dup2(output.descriptor(), STDERR_FILENO);
  setenv("TMPDIR", "/proc/self/cwd", 1);
  setenv("PWD", "/proc/self/cwd", 1);
  setenv("LC_ALL", "C", 1);

  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execv(arguments[0], arguments.data());
  std::perror(arguments[0]);
  _exit(cannot_start);
}

// Leaves the child unreaped, so that its group's id cannot go to another process.
bool ends_within(pid_t child, const sigset_t& signals, std::chrono::milliseconds limit) {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + limit;
  for (;;) {
    siginfo_t info = {};
    waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == child) return true;
    const nanoseconds left = deadline - steady_clock::now();
    if (left.count() <= 0) return false;
    const timespec pause = {0, std::min<nanoseconds>(left, 200ms).count()};
    // A program that ends while it waits has been killed or interrupted, and its user has given up.
    if (sigtimedwait(&signals, nullptr, &pause) == SIGTERM || (is_waited_for() && parent_is_gone()))
      kill(-child, SIGKILL);
  }
}

}  // namespace

bool is_waited_for() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, waiting_signal) == 1;
}

sigset_t defer_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

Outcome run(const Command& command, std::chrono::milliseconds limit) {
  log::debug(join(command, " "));
  const sigset_t signals = defer_signals();

  const File output = File::in_memory("kokkos-jit-output");
  const pid_t child = fork();
  if (child < 0) throw_errno("fork");
  if (child == 0) become(command, output);
  setpgid(child, child);
  const bool in_time = ends_within(child, signals, limit);
  kill(-child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);

  using Kind = Outcome::Kind;
  const std::string printed = output.read_at(0, std::min(output.size(), longest_output));
  const std::string text = without_warnings(printed);
  if (!in_time) {
    return {Kind::died, concat("the compiler passed its time limit of ", limit.count(),
                               " ms (KOKKOS_JIT_TIMEOUT)\n", text)};
  }
  if (WIFSIGNALED(status)) {
    return {Kind::died, concat("the compiler died: ", strsignal(WTERMSIG(status)), '\n', text)};
  }
  const int code = WEXITSTATUS(status);
  if (code == 0) return {Kind::succeeded, printed};
  if (code == cannot_start) return {Kind::absent, "the compiler cannot start: " + text};
  if (text.empty() || code > cannot_start || reports_a_death(text)) {
    return {Kind::died,
            concat("the compiler ", command[0], " ended with status ", code, '\n', text)};
  }
  return {Kind::refused, text};
}

}  // namespace kokkos_jit::jit
