// What "native" means on this machine.
#pragma once

#include <string>

namespace kokkos_jit::jit {

// The model and every instruction-set bit. Equal text means that code runs on both machines.
std::string native_cpu();

}  // namespace kokkos_jit::jit
