// How to get a DLPack tensor out of another library, and which stream that library is working on.
#pragma once

#include <vector>

#include "python/calls.hpp"
#include "runtime/device.hpp"

namespace kokkos_jit::python {

// Throws Unavailable.
Space space_of(int64_t device_type);

// Our stream then waits for the producer's work.
py::object ask_for_capsule(py::handle producer);

// The stream that a device array's library is enqueueing on now, if it says. Null stands for the
// legacy default stream, which waits for ours by itself, and ours for it.
std::optional<device::Stream> current_stream(py::handle array);
// Those of CuPy and PyTorch, where the program uses them.
std::vector<device::Stream> current_streams_of_libraries();

// Our stream waits for what the library of an array, which was wrapped earlier, has enqueued by
// now. Gives `current_stream`.
std::optional<device::Stream> wait_for_producer(py::handle array);
void wait_for_stream(device::Stream theirs);

}  // namespace kokkos_jit::python
