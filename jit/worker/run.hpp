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
  // What it printed, and how it ended if that was not its choice. A failure's has no warnings.
  std::string output;
};

// Whether the parent has said that a caller is waiting for this work.
bool is_waited_for();

// From here on, SIGTERM ends the compiler and not this process, which can then clean up.
sigset_t defer_signals();

Outcome run(const Command& command, std::chrono::milliseconds limit);

}  // namespace kokkos_jit::jit
