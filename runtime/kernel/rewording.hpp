// The few errors that compilers word in terms of our templates or Kokkos's, and not of the mistake.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace kokkos_jit::kernel {

// `lines` are the compiler's, from the first error on. Nothing if that error is none of those.
std::optional<std::string> in_plain_words(std::span<const std::string> lines);

}  // namespace kokkos_jit::kernel
