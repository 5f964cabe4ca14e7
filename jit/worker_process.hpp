// A running worker, seen from its parent, and the messages between the two.
//
// The worker reads its order from standard input and writes messages to standard output:
//
//   message := size:u64 fields:byte{size}
//
// Any number of log messages come first, then one result.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <string>

#include "cache/fields.hpp"
#include "jit/order.hpp"
#include "support/file.hpp"

namespace kokkos_jit::jit {

// A worker starts with this blocked and never takes it, so it stays pending once it is sent.
inline constexpr int waiting_signal = SIGUSR1;

struct Result {
  enum class Kind : char {
    compiled = 'c',
    found = 'f',     // another process compiled it meanwhile
    rejected = 'r',  // the compiler refused the source, and would again
    broken = 'b',    // a crash or a time limit: another try may work
    no_compiler = 'n',
  };

  Kind kind;
  std::string bytes;  // the encoded entry, or what went wrong
};

void send_result(const Result& result);
// Makes this process, a worker, send what it logs to its parent.
void send_log_to_parent();

bool parent_is_gone();

class WorkerProcess {
 public:
  using Clock = std::chrono::steady_clock;

  // A background worker yields the processor to the program that it serves.
  WorkerProcess(const Order& order, bool background);

  // Readable when `receive` has something to do.
  int descriptor() const { return pipe_.descriptor(); }
  // The worker enforces its own time limits; this one is for a worker that was stopped.
  Clock::time_point deadline() const { return deadline_; }

  // Takes in what has arrived. Once the worker has ended, reaps it and gives its result.
  std::optional<Result> receive();
  // Tells it that a caller now waits for its result.
  void promote() const;
  // Asks it to end its compiler and clean up.
  void stop() const;
  void kill() const;

 private:
  void take_messages();

  File pipe_;
  pid_t pid_ = 0;
  Clock::time_point deadline_;
  std::string received_;
  std::optional<Result> result_;
};

}  // namespace kokkos_jit::jit
