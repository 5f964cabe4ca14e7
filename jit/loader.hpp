// Turns the bytes of a shared library into code in this process.
#pragma once

#include <string>
#include <vector>

#include "cache/fields.hpp"

namespace kokkos_jit::jit {

// The address of the product's kokkos_jit_entry. What is mapped is a private copy in memory, so
// nothing that happens to the cache, and no noexec mount, can affect it. It is never unloaded.
// Throws if another file of the same name would stand in for one of the request's `libraries`.
const void* load(const cache::Fields& entry, const std::vector<std::string>& libraries);

// The file of one of `libraries` that this process has loaded and that has been replaced since;
// empty if there is none. The dynamic loader would go on using the old one.
std::string replaced_library(const std::vector<std::string>& libraries);

// Puts Kokkos's library first in every later module's search, so that a static in one of Kokkos's
// headers is the library's and not the module's own.
void share_kokkos();

}  // namespace kokkos_jit::jit
