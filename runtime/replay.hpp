// From an entry of a run record back to the request that this release would make for it.
#pragma once

#include <optional>

#include "jit/queue.hpp"

namespace kokkos_jit {

// Nothing for an entry that stands for a source alone, whose interface this has then read. Device
// code is for the GPU of the settings, or else for the recorded one.
std::optional<jit::Request> replay(const cache::Fields& recorded, const jit::Interrupt& interrupt);

}  // namespace kokkos_jit
