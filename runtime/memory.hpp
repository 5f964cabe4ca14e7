// A share in an allocation, counted by Kokkos itself so that C++ Views can hold it too.
#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "kokkos_jit/abi.hpp"

namespace kokkos_jit {

bool is_available(Space space);
// Throws Unavailable, naming the spaces that there are.
void require_available(Space space);

// What keeps memory from elsewhere alive: `release(state)` runs once, on any thread.
struct Owner {
  void (*release)(void* state);
  void* state;
};

namespace memory {

struct Allocation {
  void* record;
  void* data;
};

// Each of these gives one reference, to be ended with `release`.
Allocation allocate(Space space, const std::string& label, size_t bytes);
void* borrow(Owner owner, std::string label);
void retain(void* record);

// Whether such an allocation holds zeros already, in pages that nobody has touched.
constexpr bool arrives_zeroed(Space space, size_t bytes) {
  return space == Space::host && bytes >= (size_t{32} << 20);
}

// Kokkos aborts if it frees after it is finalized, so then the memory is left to the process.
void release(void* record) noexcept;

std::string label(const void* record);

}  // namespace memory
}  // namespace kokkos_jit
