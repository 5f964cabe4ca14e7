// How to get a DLPack tensor out of another library, and which stream that library is working on.
#pragma once

#include "python/calls.hpp"
#include "runtime/device.hpp"

namespace kokkos_jit::python {

// Throws Unavailable.
Space space_of(int64_t device_type);

// Our stream then waits for the producer's work.
py::object ask_for_capsule(py::handle producer);

// The stream that a device array's library is enqueueing on now. Null stands for the legacy default
// stream, which waits for ours by itself, and ours for it.
device::Stream current_stream(py::handle array);

}  // namespace kokkos_jit::python
