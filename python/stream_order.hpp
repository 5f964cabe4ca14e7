// Orders one piece of our GPU work among that of the libraries whose memory it uses.
//
// Ours comes after what they have enqueued, and before what they enqueue later, which includes
// their reuse of memory that they get back.
#pragma once

#include <vector>

#include "python/calls.hpp"
#include "runtime/device.hpp"
#include "runtime/view.hpp"

namespace kokkos_jit::python {

class StreamOrder {
 public:
  // Before the work. A View `is_fresh` if it was imported for this work, which has ordered it.
  void add(const View& view, bool is_fresh) {
    if (row(view.residence).device_accessible) add_device_view(view, is_fresh);
  }
  // Once the work is on `ours`. Where a library's stream is not known, the host waits.
  void finish(device::Stream ours) const;
  // Whether `finish` would have anything to do for work on our default stream.
  bool needs_finishing() const;

 private:
  void add_device_view(const View& view, bool is_fresh);
  void note(device::Stream theirs);

  std::vector<device::Stream> streams_;
  bool has_unknown_stream_ = false;
  bool has_asked_libraries_ = false;
};

}  // namespace kokkos_jit::python
