// The driver moves pageable memory through a pinned buffer with one thread, at a fifth of the bus's
// rate. Here all threads fill one half of a buffer while the other half crosses.

#include "runtime/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/device.hpp"
#include "runtime/host.hpp"
#include "runtime/lifecycle.hpp"

namespace kokkos_jit {
namespace {

constexpr int64_t half_bytes = int64_t{8} << 20;
// More threads than these only crowd the memory.
constexpr int most_threads = 16;

bool is_worth_relaying(const View& on_host) {
  return on_host.residence == Space::host && on_host.bytes() > half_bytes && host_threads() > 1;
}

class Relay {
 public:
  explicit Relay(int64_t bytes) : bytes_(bytes), buffer_(pinned()) {}

  int64_t pieces() const { return (bytes_ + half_bytes - 1) / half_bytes; }
  int64_t size(int64_t piece) const { return std::min(half_bytes, bytes_ - (piece * half_bytes)); }
  char* half(int64_t piece) const { return buffer_.address(piece % 2 * half_bytes); }

 private:
  static View pinned() {
    constexpr int64_t count = 2 * half_bytes;
    const ViewType type = {DType::uint8, device::pinned_space(), Layout::right, Trait::managed, 1,
                           false};
    return View::allocate(type, {&count, 1}, "kokkos-jit staging");
  }

  int64_t bytes_;
  View buffer_;
};

char* piece_of(const View& view, int64_t piece) { return view.address(0) + (piece * half_bytes); }

void copy_with_threads(char* dst, const char* src, int64_t bytes) {
  host::in_parallel(std::min(host_threads(), most_threads), [&](int32_t part, int32_t parts) {
    const int64_t begin = bytes * part / parts;
    std::memcpy(dst + begin, src + begin, (bytes * (part + 1) / parts) - begin);
  });
}

}  // namespace

void send_to_device(const View& dst, const View& src) {
  const device::Stream stream = device::stream();
  if (!is_worth_relaying(src)) return device::copy_bytes(dst.data, src.data, dst.bytes(), stream);
  const Relay relay(dst.bytes());
  for (int64_t piece = 0; piece < relay.pieces(); ++piece) {
    copy_with_threads(relay.half(piece), piece_of(src, piece), relay.size(piece));
    device::fence(stream);
    device::copy_bytes(piece_of(dst, piece), relay.half(piece), relay.size(piece), stream);
  }
}

void fetch_from_device(const View& dst, const View& src) {
  const device::Stream stream = device::stream();
  if (!is_worth_relaying(dst)) {
    device::copy_bytes(dst.data, src.data, dst.bytes(), stream);
    return device::fence(stream);
  }
  const Relay relay(dst.bytes());
  const auto request = [&](int64_t piece) {
    device::copy_bytes(relay.half(piece), piece_of(src, piece), relay.size(piece), stream);
  };
  request(0);
  for (int64_t piece = 0; piece < relay.pieces(); ++piece) {
    device::fence(stream);
    if (piece + 1 < relay.pieces()) request(piece + 1);
    copy_with_threads(piece_of(dst, piece), relay.half(piece), relay.size(piece));
  }
}

}  // namespace kokkos_jit
