// Reading what GCC, clang and nvcc print.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kokkos_jit::jit {

// Each warning goes together with its context, its excerpt and its notes.
std::string without_warnings(std::string_view output);

// The first lines of the warnings that point to a wrong result: a variable that is read before it
// is set, a value that is never used, and a fraction that is cut off.
std::vector<std::string> serious_warnings(std::string_view output);

// A driver survives the death of the compiler proper and exits as if the source were wrong.
bool reports_a_death(std::string_view output);

}  // namespace kokkos_jit::jit
