// Turns the bytes of a shared library into code in this process.
#pragma once

#include <string_view>

namespace kokkos_jit::jit {

// The address of the library's kokkos_jit_entry. What is mapped is a private copy in memory, so
// nothing that happens to the cache, and no noexec mount, can affect it. It is never unloaded.
const void* load(std::string_view library);

}  // namespace kokkos_jit::jit
