// What "native" means on this machine.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kokkos_jit::jit {

// The model and every instruction-set bit. Equal text means that code runs on both machines.
std::string native_cpu();
// The names of the portable levels that this CPU has, the highest first.
std::vector<std::string> portable_levels();
// The first of the blank-separated `features` that this CPU lacks; empty if it has all.
std::string missing_feature(std::string_view features);

}  // namespace kokkos_jit::jit
