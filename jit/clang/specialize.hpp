// Turns a kernel's general bitcode into one build of it, with no C++ front end.
#pragma once

namespace kokkos_jit::jit {

// What `specialize` fails with for code that needs clang's own OpenMP runtime, which is never
// loaded.
inline constexpr const char* opens_regions = "the code opens parallel regions of its own";

// Defines the table of facts, and frees the code from the processor that it was first built for.
// With `same_bits`, no fact changes how anything rounds.
bool specialize(const char* input, const char* facts, const char* output, bool same_bits);

}  // namespace kokkos_jit::jit
