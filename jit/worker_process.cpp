#include "jit/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstring>

#include "jit/installation.hpp"
#include "support/cores.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

void send(const cache::Fields& message) {
  const std::string body = message.encode();
  const uint64_t size = body.size();
  try {
    File(dup(STDOUT_FILENO))
        .write(concat(std::string_view(reinterpret_cast<const char*>(&size), sizeof size), body));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The parent has exited. The work goes on, for the cache.
  }
}

pid_t spawn(const File& input, const File& output, const Environment& environment,
            bool background) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

  // A process group of its own keeps the terminal's Ctrl-C from it.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, waiting_signal);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::string program = package_folder() + "/kokkos-jit-worker";
  std::string priority = background ? "background" : "foreground";
  char* const arguments[] = {program.data(), priority.data(), nullptr};
  // The worker inherits this thread's cores.
  move_to_cores(job_cores());
  pid_t pid = 0;
  const int error = posix_spawn(&pid, program.c_str(), &actions, &attributes, arguments,
                                environment.pointers().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) throw_errno(program);
  return pid;
}

}  // namespace

void send_result(const Result& result) {
  cache::Fields message;
  message.add("result", {static_cast<char>(result.kind)});
  message.add("bytes", result.bytes);
  send(message);
}

void send_log_to_parent() {
  log::redirect([](log::Level level, const std::string& topic, const std::string& text) {
    cache::Fields message;
    message.add("level", {static_cast<char>(level)});
    message.add("topic", topic);
    message.add("text", text);
    send(message);
  });
}

bool parent_is_gone() {
  pollfd pipe = {STDOUT_FILENO, 0, 0};
  return poll(&pipe, 1, 0) > 0;
}

WorkerProcess::WorkerProcess(const Order& order, bool background)
    : deadline_(Clock::now() + (8 * order.settings->timeout()) + std::chrono::seconds(2)) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_errno("pipe");
  pipe_ = File(ends[0]);
  const File workers_end(ends[1]);
  pid_ = spawn(File::in_memory("kokkos-jit-order", order.encode().encode()), workers_end,
               order.environment, background);
}

void WorkerProcess::take_messages() {
  uint64_t size = 0;
  while (received_.size() >= sizeof size) {
    std::memcpy(&size, received_.data(), sizeof size);
    if (received_.size() - sizeof size < size) return;
    const auto message =
        cache::Fields::decode(std::string_view(received_).substr(sizeof size, size));
    received_.erase(0, sizeof size + size);
    if (message["result"].empty()) {
      log::emit(static_cast<log::Level>(message["level"][0]), message["topic"], message["text"]);
    } else {
      result_ = {static_cast<Result::Kind>(message["result"][0]), message["bytes"]};
    }
  }
}

std::optional<Result> WorkerProcess::receive() {
  if (pipe_.read_more(received_)) {
    take_messages();
    return std::nullopt;
  }
  int status = 0;
  waitpid(pid_, &status, 0);
  if (result_) return std::move(result_);
  return Result{Result::Kind::broken,
                WIFSIGNALED(status) ? concat("the worker was killed by signal ", WTERMSIG(status))
                                    : "the worker ended without an answer"};
}

void WorkerProcess::promote() const { ::kill(pid_, waiting_signal); }
void WorkerProcess::stop() const { ::kill(pid_, SIGTERM); }
void WorkerProcess::kill() const { ::kill(pid_, SIGKILL); }

}  // namespace kokkos_jit::jit
