// Settles how each floating-point operation rounds, before any fact is known, so that every variant
// of a kernel gives the bits of its general code.
#pragma once

#include <llvm/IR/Module.h>

namespace kokkos_jit::jit {

// It must come before the code is freed from its processor, which decides what is fused.
void settle_rounding(llvm::Module& module);

}  // namespace kokkos_jit::jit
