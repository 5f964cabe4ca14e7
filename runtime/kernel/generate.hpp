// The few lines of C++ that join a user's function to a launch.
#pragma once

#include "jit/request.hpp"
#include "runtime/kernel/function.hpp"

namespace kokkos_jit::kernel {

std::string generated_part(const Function& function, const Signature& signature);
// `gpu` is the architecture, for a signature that runs on the device.
jit::Request generate(const Function& function, const Signature& signature, const std::string& gpu);

}  // namespace kokkos_jit::kernel
