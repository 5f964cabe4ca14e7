// One of the KOKKOS_JIT_JOBS places to compile that a user has on this node.
//
// A place is a socket name that is bound and never listened on. The kernel frees it when its holder
// dies, and it leaves no file.
#pragma once

#include "support/file.hpp"

namespace kokkos_jit::jit {

class Slot {
 public:
  explicit Slot(int count) : count_(count) {}
  // False while all are taken. Where sockets are forbidden it succeeds and holds nothing.
  bool try_acquire();

 private:
  int count_;
  File held_;
};

}  // namespace kokkos_jit::jit
