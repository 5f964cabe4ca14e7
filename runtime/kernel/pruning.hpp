// A loop body often shares its source with host functions that need all of Kokkos. Leaving those
// out lets the body compile against the lean headers.
#pragma once

#include <string>

namespace kokkos_jit::kernel {

// `text` with blanks in place of each function that mentions Kokkos:: and whose name occurs nowhere
// in `root` or in what remains. Line numbers stay. If this removes too much, the lean attempt
// fails, and the next has the whole text.
std::string without_unused_functions(std::string text, const std::string& root);

}  // namespace kokkos_jit::kernel
