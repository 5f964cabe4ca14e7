#include "support/log.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <functional>

namespace kokkos_jit::log {
namespace {

std::atomic<Level> threshold = Level::warning;
std::atomic<Sink> destination = nullptr;

// Lock-free and never destroyed, so that logging is safe around fork and during exit.
bool first_time(const std::string& topic) {
  static std::atomic<size_t> seen[32];
  const size_t id = std::hash<std::string>{}(topic) | 1;
  for (auto& slot : seen) {
    size_t found = 0;
    if (slot.compare_exchange_strong(found, id)) return true;
    if (found == id) break;
  }
  return false;
}

void print(const char* kind, const std::string& message) {
  dprintf(STDERR_FILENO, "kokkos-jit: %s%s\n", kind, message.c_str());
}

}  // namespace

void set_level(Level level) { threshold = level; }
bool shows(Level level) { return level <= threshold; }
void redirect(Sink sink) { destination = sink; }

void emit(Level level, const std::string& topic, const std::string& message) {
  if (const Sink sink = destination) return sink(level, topic, message);
  if (level == Level::progress && isatty(STDERR_FILENO) == 0) return;
  if (level == Level::warning && !first_time(topic)) level = Level::info;
  if (shows(level)) print(level == Level::warning ? "warning: " : "", message);
}

void warning(const std::string& topic, const std::string& message) {
  emit(Level::warning, topic, message);
}
void info(const std::string& message) { emit(Level::info, "", message); }
void debug(const std::string& message) { emit(Level::debug, "", message); }

void progress(const std::string& message) { emit(Level::progress, "", message); }

}  // namespace kokkos_jit::log
