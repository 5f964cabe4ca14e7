// An advisory lock on a file, released when its holder dies.
//
// Locks only save duplicate work. Where the file system has none (some Lustre, NFS and Cray mounts)
// or the file cannot be made, acquiring succeeds and holds nothing.
#pragma once

#include <string>

#include "support/file.hpp"

namespace kokkos_jit::cache {

class Lock {
 public:
  explicit Lock(std::string path) : path_(std::move(path)) {}
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  // False while another process holds it.
  bool try_acquire();

 private:
  std::string path_;
  File held_;
};

}  // namespace kokkos_jit::cache
