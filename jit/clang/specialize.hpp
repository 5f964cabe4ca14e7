// Turns a kernel's general bitcode into one build of it, with no C++ front end.
#pragma once

namespace kokkos_jit::jit {

// Defines the table of facts, and frees the code from the processor that it was first built for.
// With `same_bits`, no fact changes how anything rounds.
bool specialize(const char* input, const char* facts, const char* output, bool same_bits);

}  // namespace kokkos_jit::jit
