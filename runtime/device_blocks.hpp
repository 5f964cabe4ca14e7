// Memory from the GPU's driver, of which a little is kept when it is freed.
//
// The driver takes longer to allocate than a kernel takes to fill the memory. Its own pools are not
// used, since many MPI libraries cannot send from them.
#pragma once

#include <cstddef>

#include "kokkos_jit/abi.hpp"

namespace kokkos_jit::device_blocks {

// Null if there is no room. It waits for the device, where a block's last user may still be at
// work.
void* take(Space space, size_t bytes);
void give_back(Space space, void* data, size_t bytes) noexcept;
void free_all() noexcept;

}  // namespace kokkos_jit::device_blocks
