// Which compilers can build an order, and their command lines.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "jit/order.hpp"
#include "jit/worker/run.hpp"

namespace kokkos_jit::jit {

// Files in the scratch folder.
inline constexpr const char* source_file = "shim.cpp";
inline constexpr const char* prelude_file = "prelude.hpp";
inline constexpr const char* precompiled_file = "prelude.pch";
inline constexpr const char* product_file = "product";
inline constexpr const char* dependency_file = "inputs.d";

struct Toolchain {
  std::vector<std::string> programs;  // places whose change makes the product stale
  Command compile;                    // source_file -> product_file
  Command precompile;                 // prelude_file -> product_file; empty if it has no such step
};

// In order of preference. The next one is for when a compiler cannot start.
std::vector<Toolchain> toolchains(const Order& order, const Places& places);

// The files that a compiler's make rule names.
std::set<std::string> read_dependencies(const std::string& rule);

}  // namespace kokkos_jit::jit
