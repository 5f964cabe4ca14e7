#include "python/stream_order.hpp"

#include <algorithm>

#include "python/producers.hpp"

namespace kokkos_jit::python {

void StreamOrder::note(device::Stream theirs) {
  if (std::ranges::count(streams_, theirs) == 0) streams_.push_back(theirs);
}

void StreamOrder::add_device_view(const View& view, bool is_fresh) {
  if (memory::is_exported(view.record) && !std::exchange(has_asked_libraries_, true)) {
    for (const device::Stream theirs : current_streams_of_libraries()) {
      wait_for_stream(theirs);
      note(theirs);
    }
  }
  const Owner* owner = memory::owner_of(view.record);
  if (owner == nullptr) return;
  const py::handle producer = static_cast<PyObject*>(owner->lender);
  // A wrapped array that nobody writes, such as JAX's, needs no order: its View keeps it alive.
  const bool is_frozen = !is_fresh && view.read_only;
  if (!producer || (is_frozen && !current_stream(producer))) {
    has_unknown_stream_ |= !is_frozen;
  } else if (const auto theirs =
                 is_fresh ? current_stream(producer) : wait_for_producer(producer)) {
    note(*theirs);
  } else {
    has_unknown_stream_ = true;
  }
}

void StreamOrder::finish(device::Stream ours) const {
  if (has_unknown_stream_) {
    const Unlocked unlocked;
    return device::fence(ours);
  }
  for (const device::Stream theirs : streams_) {
    if (theirs != nullptr || ours != device::stream()) device::order(ours, theirs);
  }
}

bool StreamOrder::needs_finishing() const {
  return has_unknown_stream_ ||
         std::ranges::any_of(streams_, [](device::Stream theirs) { return theirs != nullptr; });
}

}  // namespace kokkos_jit::python
