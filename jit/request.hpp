// What to compile.
#pragma once

#include <string>
#include <vector>

#include "cache/fields.hpp"

namespace kokkos_jit::jit {

struct Request {
  std::string name;     // what a person calls it
  std::string prelude;  // the header of ours that comes before `source`, precompiled under clang
  std::string source;   // defines kokkos_jit_entry
  std::string gpu;      // such as "sm_90"; empty for host code

  static Request decode(const cache::Fields& fields);
  cache::Fields encode() const;
};

}  // namespace kokkos_jit::jit
