#include "jit/worker/slot.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <numeric>
#include <span>

#include "jit/worker/run.hpp"
#include "support/cores.hpp"
#include "support/text.hpp"

namespace kokkos_jit::jit {
namespace {

bool bind_any(File& held, const char* kind, std::span<const int> numbers) {
  held = File(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  for (const int number : numbers) {
    sockaddr_un address = {AF_UNIX, {}};
    concat("kokkos-jit/", geteuid(), '/', kind, number)
        .copy(address.sun_path + 1, sizeof address.sun_path - 1);
    if (bind(held.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
        errno != EADDRINUSE)
      return true;
  }
  return false;
}

}  // namespace

Slot::Slot(const Settings& settings, bool background)
    : numbers_(job_cores()), background_(background) {
  numbers_.resize(settings.jobs());
  if (settings["JOBS"].origin != "default") std::iota(numbers_.begin(), numbers_.end(), 0);
}

bool Slot::try_acquire() {
  // Work that nobody waits for may have any of the places, but only half of them at once.
  const auto half = std::span(numbers_).first(std::max<size_t>(1, numbers_.size() / 2));
  if (!is_urgent() && !bind_any(background_share_, "background ", half)) return false;
  return bind_any(held_, "", numbers_);
}

bool Slot::is_urgent() const { return !background_ || is_waited_for(); }

}  // namespace kokkos_jit::jit
