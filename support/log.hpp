// Messages on standard error, from any thread.
#pragma once

#include <string>

namespace kokkos_jit::log {

enum class Level { off, progress, warning, info, debug };

void set_level(Level level);
bool shows(Level level);

// A process warns once per topic; further trouble of that kind is logged as `info`.
void warning(const std::string& topic, const std::string& message);
void info(const std::string& message);
void debug(const std::string& message);
// For a person who is watching: shown only on a terminal.
void progress(const std::string& message);

// A worker has no standard error of its own, so it hands its messages to its parent.
using Sink = void (*)(Level level, const std::string& topic, const std::string& message);
void redirect(Sink sink);
void emit(Level level, const std::string& topic, const std::string& message);

}  // namespace kokkos_jit::log
