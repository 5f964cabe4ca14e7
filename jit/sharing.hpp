// Compiled code as bytes that another process can take in, with no file system between them.
#pragma once

#include <string>
#include <vector>

#include "jit/queue.hpp"

namespace kokkos_jit::jit {

// A bundle of `wanted`, which are built where they are missing, and then of as much else of the
// cache as fits and this build can use.
std::string pack_for_sharing(std::vector<Request> wanted, const Interrupt& interrupt);

}  // namespace kokkos_jit::jit
