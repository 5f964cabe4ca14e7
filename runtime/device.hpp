// The accelerator, as the rest of the runtime sees it. One file per vendor implements this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "kokkos_jit/abi.hpp"

namespace kokkos_jit::device {

using Stream = void*;

// Whether this build has one at all.
bool is_built();

// Before Kokkos starts: how many there are. Throws, with the driver's reason, if there are none.
int count();
// Once Kokkos has started: the device and the stream of its default instance.
void attach(int id, Stream stream);
// A forked child inherits a context that it cannot use.
void abandon();
bool is_usable();
void require_usable();

int id();
Stream stream();
// Such as "sm_90". Needs no Kokkos.
std::string architecture();
std::string model();
// Host memory that the device can reach.
Space pinned_space();

// Makes our device the calling thread's for a scope.
class Selected {
 public:
  Selected();
  Selected(const Selected&) = delete;
  Selected& operator=(const Selected&) = delete;
  ~Selected();

 private:
  int previous_ = -1;
};

// Throws for a code other than 0.
void check(int32_t code, const char* doing);
// Waits for all work on the device, whoever enqueued it.
void fence();
void fence(Stream stream);
// Later work on `later` waits for what is now on `earlier`. The host does not wait.
void order(Stream earlier, Stream later);
Stream create_stream();
void destroy(Stream stream);

size_t total_memory();
size_t unused_memory();
// In any of its three spaces. Null if there is no room.
void* allocate(Space space, size_t bytes);
void free(Space space, void* data) noexcept;

// Enqueues a copy between any two spaces.
void copy_bytes(void* dst, const void* src, size_t bytes, Stream stream);
// Where `pointer` points. Throws if that is another device's memory.
Space locate(const void* pointer);
// The core's fill and copy for elements of `size` bytes.
const abi::Mover& mover(int size);

}  // namespace kokkos_jit::device
