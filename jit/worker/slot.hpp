// One of the KOKKOS_JIT_JOBS places to compile that a user has on this node.
//
// A place is a socket name that is bound and never listened on. The kernel frees it when its holder
// dies, and it leaves no file.
#pragma once

#include <vector>

#include "jit/settings.hpp"
#include "support/file.hpp"

namespace kokkos_jit::jit {

class Slot {
 public:
  Slot(const Settings& settings, bool background);
  // False while all are taken. Where sockets are forbidden it succeeds and holds nothing.
  bool try_acquire();
  // Whether a program is waiting for this compile.
  bool is_urgent() const;

 private:
  // By default they are the job's cores, so that jobs on other cores do not wait for each other.
  std::vector<int> numbers_;
  bool background_;
  File held_;
  File background_share_;
};

}  // namespace kokkos_jit::jit
