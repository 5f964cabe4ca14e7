// KOKKOS_JIT_RECORD: what a run asked for, so that another machine can compile it ahead.
//
//   record := entry*        each under the key of all zeros, holding one request
#pragma once

#include <string>
#include <vector>

#include "jit/request.hpp"

namespace kokkos_jit::jit {

// Trouble is a warning.
void append_to_record(const std::string& path, const Request& request);
// Each intact request once. Damage is a warning, or cache::Damaged if nothing is intact.
std::vector<Request> read_record(const std::string& path);

}  // namespace kokkos_jit::jit
