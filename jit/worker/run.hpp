// Runs one compiler to its end, with no shell.
#pragma once

#include <chrono>
#include <csignal>
#include <string>
#include <vector>

namespace kokkos_jit::jit {

using Command = std::vector<std::string>;

struct Outcome {
  enum class Kind { succeeded, refused, absent, died };

  Kind kind;
  std::string output;  // what it printed, and how it ended if that was not its choice
};

// From here on, SIGTERM ends the compiler and not this process, which can then clean up.
sigset_t defer_signals();

Outcome run(const Command& command, std::chrono::milliseconds limit);

}  // namespace kokkos_jit::jit
