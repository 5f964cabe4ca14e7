#include "cache/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace kokkos_jit::cache {

bool Lock::try_acquire() {
  File file(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (!file) return true;
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return false;
  } else {
    // The last holder removed its file on release; a lock on that one excludes nobody.
    struct stat status = {};
    if (fstat(file.descriptor(), &status) != 0 || status.st_nlink == 0) return false;
  }
  held_ = std::move(file);
  return true;
}

Lock::~Lock() {
  if (held_) unlink(path_.c_str());
}

}  // namespace kokkos_jit::cache
