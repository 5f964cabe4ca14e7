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
  // False where it may be a map of a file, or of memory that processes share.
  bool is_private = false;

  // The rest is for Python's garbage collector.
  void* lender = nullptr;         // the object that lent the memory
  int references = 0;             // that `state` has to it
  int shares = 0;                 // in the memory, that Python's own objects hold
  const void* speaker = nullptr;  // the one of those that reports `references`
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
int share_count(const void* record);

// In the rest, `record` may be null.

// Null unless the memory is borrowed.
Owner* owner_of(void* record);
inline bool has_unknown_origin(void* record) {
  const Owner* owner = owner_of(record);
  return owner != nullptr && !owner->is_private;
}
// For memory of unknown origin, which holds `data`. The system is asked once: now if that is
// `urgent`, and otherwise only if the record has been met before.
bool may_be_mapped(void* record, const void* data, bool urgent);

// Whether another library may have an alias of it.
void mark_exported(void* record);
bool is_exported(const void* record);

}  // namespace memory
}  // namespace kokkos_jit
