// KOKKOS_JIT_RECORD: what a run asked for, so that another machine or release can compile it ahead.
//
//   record := entry*        each under the key of all zeros, holding the recipe of one request
#pragma once

#include <string>
#include <vector>

#include "jit/request.hpp"

namespace kokkos_jit::jit {

// Trouble is a warning.
void append_to_record(const std::string& path, const Request& request);
// Each intact recipe once. Damage is a warning, or cache::Damaged if nothing is intact.
std::vector<cache::Fields> read_record(const std::string& path);

}  // namespace kokkos_jit::jit
