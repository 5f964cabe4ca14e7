// Which compilers can build an order, and their command lines.
#pragma once

#include <string>
#include <vector>

#include "jit/order.hpp"
#include "jit/worker/run.hpp"

namespace kokkos_jit::jit {

struct Toolchain {
  std::string route;                // how a person would describe it
  std::vector<std::string> inputs;  // the programs that it runs
  std::string definitions;          // lines before the prelude
  Command compile;                  // source_file -> product_file
  Command precompile;               // prelude_file -> product_file; empty if it has no such step
  bool keeps_bitcode = false;
  bool settles_rounding = false;       // by jit/clang/rounding.hpp
  std::vector<std::string> variables;  // of the environment, which can change its product
};

// In order of preference.
std::vector<Toolchain> toolchains(const Order& order, const Attempt& attempt, const Places& places);
bool another_compiler_may_succeed(const Outcome& failure);

// Where the shim is to find the user's libraries when it is loaded.
std::vector<std::string> library_folders(const Request& request);

}  // namespace kokkos_jit::jit
