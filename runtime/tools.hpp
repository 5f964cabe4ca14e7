// Kokkos Tools: raising events, and listening to them without Kokkos's headers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/tables.hpp"

namespace kokkos_jit {

class Startup;
class View;

namespace tools {

bool is_active();

void push_region(const std::string& name);
void pop_region();
uint32_t create_section(const std::string& name);
void start_section(uint32_t id);
void stop_section(uint32_t id);
void destroy_section(uint32_t id);
void mark_event(const std::string& name);
void declare_metadata(const std::string& key, const std::string& value);

// Only while a tool is active.
void report_allocation(Space space, const std::string& label, const void* data, size_t bytes);
void report_release(Space space, const std::string& label, const void* data, size_t bytes);

class Region {
 public:
  explicit Region(const std::string& name) { push_region(name); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { pop_region(); }
};

// Reports a deep copy for its lifetime. A null `src` is a scalar.
class Copy {
 public:
  Copy(const View& dst, const View* src) : active_(is_active()) {
    if (active_) begin(dst, src);
  }
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;
  ~Copy() {
    if (active_) end();
  }

 private:
  static void begin(const View& dst, const View* src);
  static void end();

  bool active_;
};

// Reports a kernel or a fence for its lifetime.
class Parallel {
 public:
  enum class Kind { loop, reduce, scan, fence };

  Parallel(Kind kind, const std::string& name, Backend backend)
      : kind_(kind), active_(is_active()) {
    if (active_) begin(name, backend);
  }
  Parallel(const Parallel&) = delete;
  Parallel& operator=(const Parallel&) = delete;
  ~Parallel() {
    if (active_) end();
  }

 private:
  void begin(const std::string& name, Backend backend);
  void end() const;

  Kind kind_;
  bool active_;
  uint64_t id_ = 0;
};

struct SpaceHandle {
  std::string name;
};

using Argument = std::variant<uint64_t, std::string_view, const void*, SpaceHandle,
                              std::vector<std::string_view>>;
// Its result is the id that some events ask for. It may be called on any thread.
using Listener = uint64_t (*)(size_t event, std::span<const Argument> arguments) noexcept;

// An event's number is its position here.
std::vector<std::string_view> event_names();
bool wants_id(size_t event);
// Null gives the event back to the tool library, if there is one. Nothing is heard before Kokkos is
// up, and then "init" comes first.
void listen(size_t event, Listener listener);

// For the lifecycle. `startup` is null for an adopted Kokkos.
void connect(const Startup* startup);
void show_help(const Startup& startup);

}  // namespace tools
}  // namespace kokkos_jit
