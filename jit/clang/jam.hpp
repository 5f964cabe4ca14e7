// Runs several iterations of a loop through its body's own inner loop together.
//
// A body such as a row of a matrix product is one chain of floating-point operations, each waiting
// for the last, and may not be reordered. Neighbouring iterations have chains of their own. Side by
// side these fill the pipeline and the vector registers, and every result stays the same.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace kokkos_jit::jit {

void add_jamming(llvm::PassBuilder& passes);

}  // namespace kokkos_jit::jit
