#include "runtime/memory.hpp"

#include <sys/mman.h>

#include <optional>
#include <vector>

#include "kokkos_jit/compat.hpp"
#include "runtime/device.hpp"
#include "runtime/errors.hpp"
#include "runtime/free_memory.hpp"
#include "runtime/lifecycle.hpp"
#include "runtime/tables.hpp"
#include "runtime/tools.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

using compat::Record;
using Allocator = Record* (*)(const std::string& label, size_t bytes);

Allocator allocator(Space space) {
  switch (space) {
#ifdef KOKKOS_ENABLE_CUDA
    case Space::cuda:
      return compat::allocate_record<Kokkos::CudaSpace>;
    case Space::cuda_managed:
      return compat::allocate_record<Kokkos::CudaUVMSpace>;
    case Space::cuda_pinned:
      return compat::allocate_record<Kokkos::CudaHostPinnedSpace>;
#endif
    default:
      return nullptr;
  }
}

// Its release calls nothing of Kokkos's, so it is safe at any time.
class Detached : public compat::ForeignRecord {
 public:
  explicit Detached(std::string label) : label_(std::move(label)) {}

  std::string get_label() const override { return label_; }

 private:
  std::string label_;
};

class Borrowed final : public Detached {
 public:
  Borrowed(Owner owner, std::string label) : Detached(std::move(label)), owner_(owner) {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() override { owner_.release(owner_.state); }

 private:
  Owner owner_;
};

// A record with its memory right behind it. Kokkos's own HostSpace takes twice as long, and each
// release waits for every device and for other threads' launches, with the GIL held.
class OnHost final : public Detached {
 public:
  static OnHost* make(const std::string& label, size_t bytes) {
    return ::new (::operator new(sizeof(OnHost) + alignment + bytes)) OnHost(label, bytes);
  }
  OnHost(const OnHost&) = delete;
  OnHost& operator=(const OnHost&) = delete;
  ~OnHost() override {
    if (is_reported_) tools::report_release(Space::host, get_label(), elements(), bytes_);
  }
  // Without it, `delete` would pass the size of the record alone.
  static void operator delete(void* self) {
    ::operator delete(self);
  }  // NOLINT(misc-new-delete-overloads)

  void* elements() {
    auto* const end = reinterpret_cast<char*>(this + 1);
    return end + (-reinterpret_cast<uintptr_t>(end) % alignment);
  }

 private:
  static constexpr size_t alignment = 64;

  OnHost(const std::string& label, size_t bytes)
      : Detached(label), bytes_(bytes), is_reported_(tools::is_active()) {
    if (is_reported_) tools::report_allocation(Space::host, label, elements(), bytes);
  }

  size_t bytes_;
  bool is_reported_;
};

constexpr size_t huge_page = size_t{2} << 20;

// Page faults cost more than zeroing does, and huge pages take 512 times fewer.
void ask_for_huge_pages(void* data, size_t bytes) {
  const size_t head = -reinterpret_cast<uintptr_t>(data) % huge_page;
  madvise(static_cast<char*>(data) + head, (bytes - head) / huge_page * huge_page, MADV_HUGEPAGE);
}

memory::Allocation allocate_on_host(const std::string& label, size_t bytes) {
  OnHost* const record = OnHost::make(label, bytes);
  Record::increment(record);
  if (bytes >= 2 * huge_page) ask_for_huge_pages(record->elements(), bytes);
  return {static_cast<Record*>(record), record->elements()};
}

memory::Allocation allocate_in_kokkos(Space space, const std::string& label, size_t bytes) {
  Record* const record = allocator(space)(label, bytes);
  Record::increment(record);
  return {record, record->data()};
}

// Linux grants more than it has and kills the process at the first touch.
bool surely_too_large(Space space, size_t bytes) {
  if (bytes < 32 * huge_page || !row(space).host_accessible) return false;
  return bytes > free_host_memory();
}

}  // namespace

bool is_available(Space space) { return space == Space::host || allocator(space) != nullptr; }

void require_available(Space space) {
  if (is_available(space)) return;
  std::vector<std::string_view> names;
  for (size_t i = 0; i < space_rows.size(); ++i) {
    if (is_available(static_cast<Space>(i))) names.push_back(space_rows[i].name);
  }
  throw Unavailable(concat(row(space).name, " is not available: this build has ", join(names, ", "),
                           "; install kokkos-jit with Kokkos_ROOT set to a Kokkos that has it"));
}

memory::Allocation memory::allocate(Space space, const std::string& label, size_t bytes) {
  require_available(space);
  if (row(space).device_accessible) device::require_usable();
  const auto refusal = [&] {
    return OutOfMemory(
        concat("cannot allocate ", bytes, " bytes in ", row(space).name, " for '", label, "'"));
  };
  if (surely_too_large(space, bytes)) throw refusal();
  std::optional<device::Selected> selected;
  if (space != Space::host) {
    selected.emplace();
    // Kokkos would abort on meeting a kernel's fault.
    device::fence();
  }
  try {
    return space == Space::host ? allocate_on_host(label, bytes)
                                : allocate_in_kokkos(space, label, bytes);
  } catch (const std::exception&) {
    throw refusal();
  }
}

void* memory::borrow(Owner owner, std::string label) {
  Record* record = new Borrowed(owner, std::move(label));
  Record::increment(record);
  return record;
}

void memory::retain(void* record) { Record::increment(static_cast<Record*>(record)); }

void memory::release(void* record) noexcept {
  auto* counted = static_cast<Record*>(record);
  if (counted->use_count() > 1) {
    Record::decrement(counted);
  } else if (auto* detached = dynamic_cast<Detached*>(counted)) {
    // Even the count's last step would abort once Kokkos has ended.
    if (!kokkos_is_usable()) return delete detached;
    Record::decrement(counted);
  } else if (kokkos_survives_a_fence()) {
    // Kokkos leaves its own device selected.
    std::optional<device::Selected> selected;
    if (device::is_built()) selected.emplace();
    Record::decrement(counted);
  }
}

std::string memory::label(const void* record) {
  return static_cast<const Record*>(record)->get_label();
}

}  // namespace kokkos_jit
