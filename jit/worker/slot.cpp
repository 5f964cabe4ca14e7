#include "jit/worker/slot.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "support/text.hpp"

namespace kokkos_jit::jit {

bool Slot::try_acquire() {
  held_ = File(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  for (int number = 0; number < count_; ++number) {
    sockaddr_un address = {AF_UNIX, {}};
    concat("kokkos-jit/", geteuid(), '/', number)
        .copy(address.sun_path + 1, sizeof address.sun_path - 1);
    if (bind(held_.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
            0 ||
        errno != EADDRINUSE)
      return true;
  }
  return false;
}

}  // namespace kokkos_jit::jit
