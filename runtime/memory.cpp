#include "runtime/memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <vector>

#include "kokkos_jit/compat.hpp"
#include "runtime/device.hpp"
#include "runtime/errors.hpp"
#include "runtime/free_memory.hpp"
#include "runtime/lifecycle.hpp"
#include "runtime/tables.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

using compat::Record;
using Allocator = Record* (*)(const std::string& label, size_t bytes);

Allocator allocator(Space space) {
  switch (space) {
    case Space::host:
      return compat::allocate_record<Kokkos::HostSpace>;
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

class Borrowed final : public compat::ForeignRecord {
 public:
  Borrowed(Owner owner, std::string label) : owner_(owner), label_(std::move(label)) {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() override { owner_.release(owner_.state); }

  std::string get_label() const override { return label_; }

 private:
  Owner owner_;
  std::string label_;
};

constexpr size_t huge_page = size_t{2} << 20;

// Page faults cost more than zeroing does, and huge pages take 512 times fewer.
void ask_for_huge_pages(void* data, size_t bytes) {
  const size_t head = -reinterpret_cast<uintptr_t>(data) % huge_page;
  madvise(static_cast<char*>(data) + head, (bytes - head) / huge_page * huge_page, MADV_HUGEPAGE);
}

// Linux grants more than it has and kills the process at the first touch.
bool surely_too_large(Space space, size_t bytes) {
  if (bytes < 32 * huge_page || !row(space).host_accessible) return false;
  return bytes > free_host_memory();
}

}  // namespace

bool is_available(Space space) { return allocator(space) != nullptr; }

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
  if (!kokkos_is_usable()) {
    constexpr size_t alignment = 64;
    void* data = std::aligned_alloc(alignment, ((bytes / alignment) + 1) * alignment);
    if (data == nullptr) throw refusal();
    return {borrow({std::free, data}, label), data};
  }

  Record* record = nullptr;
  try {
    record = allocator(space)(label, bytes);
  } catch (const std::exception&) {
    throw refusal();
  }
  Record::increment(record);
  if (space == Space::host && bytes >= 2 * huge_page) ask_for_huge_pages(record->data(), bytes);
  return {record, record->data()};
}

void* memory::borrow(Owner owner, std::string label) {
  Record* record = new Borrowed(owner, std::move(label));
  Record::increment(record);
  return record;
}

void memory::retain(void* record) { Record::increment(static_cast<Record*>(record)); }

void memory::release(void* record) noexcept {
  auto* counted = static_cast<Record*>(record);
  if (kokkos_is_usable() || counted->use_count() > 1) {
    Record::decrement(counted);
  } else {
    delete dynamic_cast<Borrowed*>(counted);
  }
}

std::string memory::label(const void* record) {
  return static_cast<const Record*>(record)->get_label();
}

}  // namespace kokkos_jit
