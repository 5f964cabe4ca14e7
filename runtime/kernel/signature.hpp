// All about a launch that decides which code it needs.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <span>

#include "kokkos_jit/kernel_abi.hpp"
#include "runtime/execution.hpp"
#include "runtime/view.hpp"

namespace kokkos_jit::kernel {

inline constexpr int max_arguments = 48;
inline constexpr int max_reducers = 8;

enum class Pattern : uint8_t { call, loop, reduce, scan };
enum class Reducer : uint8_t { sum, product, min, max, min_loc, max_loc };

inline constexpr std::array<std::string_view, 6> reducer_names = {"Sum", "Prod",   "Min",
                                                                  "Max", "MinLoc", "MaxLoc"};

struct Policy {
  int rank = 1;
  abi::Box box;  // with a step, from 0 to the count
  int64_t origin[max_rank];
  int64_t step[max_rank];
  bool stepped = false;
  bool has_tile = false;
  int64_t tile[max_rank];
  bool has_teams = false;
  abi::Teams teams;
  std::shared_ptr<ExecutionSpace> space;  // null to follow the arguments

  // As Python's range.
  void set_range(int axis, int64_t start, int64_t stop, int64_t by = 1);
  int64_t extent(int axis) const { return box.end[axis] - box.begin[axis]; }
};

// Eight bytes, so that signatures compare fast.
struct ArgumentType {
  enum class Kind : uint8_t { number, text, view, space, pool64, pool1024, defaulted };

  Kind kind;
  union {
    bool read_only;   // of a View
    Backend backend;  // of a space or pool
  };
  ViewType view;  // of a number, only the dtype
};

// Borrows whatever its Values point to.
struct Arguments {
  // Each adds one.
  void add_number(DType dtype, const void* bytes, size_t size);
  void add_text(std::string_view text);
  void add_view(const View& view);
  void add_handle(ArgumentType::Kind kind, Backend backend, abi::Handle& handle);
  void add_default();

  // Null where the argument is not one.
  const View* view(int position) const {
    return types[position].kind == ArgumentType::Kind::view
               ? static_cast<const View*>(values[position].view)
               : nullptr;
  }

  int count = 0;
  ArgumentType types[max_arguments];
  abi::Value values[max_arguments];

 private:
  abi::Value& add(ArgumentType type, abi::Value::Kind kind);
};

struct Signature {
  struct Head {
    Pattern pattern;
    Backend backend;
    uint8_t rank;
    bool left;  // the first index runs fastest
    bool stepped;
    bool teams;
    uint8_t reducer_count;
    Reducer reducers[max_reducers];
  };

  bool matches(const Head& other, const Arguments& arguments) const {
    return std::memcmp(&head, &other, sizeof head) == 0 && std::ssize(types) == arguments.count &&
           (types.empty() ||
            std::memcmp(types.data(), arguments.types, types.size() * sizeof(ArgumentType)) == 0);
  }
  bool on_device() const {
    return head.pattern != Pattern::call && row(head.backend).memory != Space::host;
  }

  Head head;
  std::vector<ArgumentType> types;
};

// The function's parameters before the user's arguments: indices or a team, and accumulators.
inline int leading_parameters(Pattern pattern, int rank, int reducers) {
  return pattern == Pattern::call ? 0 : rank + reducers + (pattern == Pattern::scan ? 1 : 0);
}

}  // namespace kokkos_jit::kernel
