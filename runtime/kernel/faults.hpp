// A shim's abi::Fault, in the user's words.
#pragma once

#include "runtime/kernel/function.hpp"

namespace kokkos_jit::kernel {

[[noreturn]] void raise(const abi::Fault& fault, const Function& function,
                        const Signature& signature, const Arguments& arguments);

}  // namespace kokkos_jit::kernel
