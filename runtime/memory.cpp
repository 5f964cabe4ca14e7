#include "runtime/memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <optional>
#include <typeinfo>
#include <vector>

#include "kokkos_jit/compat.hpp"
#include "runtime/device.hpp"
#include "runtime/device_blocks.hpp"
#include "runtime/errors.hpp"
#include "runtime/free_memory.hpp"
#include "runtime/lifecycle.hpp"
#include "runtime/tables.hpp"
#include "runtime/tools.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace kokkos_jit {
namespace {

using compat::Record;

// Where Kokkos was built for unified memory, its CudaSpace is managed memory.
constexpr Space backing(Space space) {
#ifdef KOKKOS_ENABLE_IMPL_CUDA_UNIFIED_MEMORY
  if (space == Space::cuda) return Space::cuda_managed;
#endif
  return space;
}

// Its release calls nothing of Kokkos's, so it is safe at any time.
class Detached : public compat::ForeignRecord {
 public:
  explicit Detached(std::string label) : label_(std::move(label)) {}

  std::string get_label() const override { return label_; }

  std::atomic<bool> exported = false;

 private:
  std::string label_;
};

class Borrowed final : public Detached {
 public:
  Borrowed(Owner owner, std::string label) : Detached(std::move(label)), owner(owner) {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() override { owner.release(owner.state); }

  enum class Pages { unmet, met, anonymous, mapped };

  Owner owner;
  std::atomic<Pages> pages = Pages::unmet;
};

// Kokkos's own records take longer to make. Their release waits for every device and for other
// threads' launches, with the GIL held, and aborts if a kernel has faulted.
class Allocated final : public Detached {
 public:
  // On the host, `block` is null and the elements lie right behind the record.
  static Allocated* make(Space space, const std::string& label, size_t bytes, void* block) {
    const size_t size = sizeof(Allocated) + (block == nullptr ? alignment + bytes : 0);
    void* room = memory::arrives_zeroed(space, bytes) ? std::calloc(size, 1) : std::malloc(size);
    if (room == nullptr) throw std::bad_alloc();
    return ::new (room) Allocated(space, label, bytes, block);
  }
  Allocated(const Allocated&) = delete;
  Allocated& operator=(const Allocated&) = delete;
  ~Allocated() override {
    if (tools::is_active()) tools::report_release(space_, get_label(), elements(), bytes_);
    if (block_ != nullptr && kokkos_is_usable())
      device_blocks::give_back(backing(space_), block_, bytes_);
  }
  // NOLINTNEXTLINE(misc-new-delete-overloads)
  static void operator delete(void* self) { std::free(self); }

  void* elements() {
    auto* const end = reinterpret_cast<char*>(this + 1);
    return block_ != nullptr ? block_ : end + (-reinterpret_cast<uintptr_t>(end) % alignment);
  }

 private:
  static constexpr size_t alignment = 64;

  Allocated(Space space, const std::string& label, size_t bytes, void* block)
      : Detached(label), block_(block), bytes_(bytes), space_(space) {
    if (tools::is_active()) tools::report_allocation(space, label, elements(), bytes);
  }

  void* block_;
  size_t bytes_;
  Space space_;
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
  return bytes > free_host_memory() + (row(space).runs_on_device ? device::unused_memory() : 0);
}

// Whether the page is in memory and belongs to no file and no other process. Linux's pagemap has 64
// bits for each page; the highest says that it is present, and bit 61 that it is a file's or
// shared.
bool is_anonymous_page(const void* address) {
  const File map(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  uint64_t bits = 0;
  const uintptr_t page = reinterpret_cast<uintptr_t>(address) / sysconf(_SC_PAGESIZE);
  return pread(map.descriptor(), &bits, sizeof bits, static_cast<off_t>(page * sizeof bits)) ==
             sizeof bits &&
         (bits >> 63) == 1 && ((bits >> 61) & 1) == 0;
}

}  // namespace

bool is_available(Space space) {
  const bool is_cudas =
      space == Space::cuda || space == Space::cuda_managed || space == Space::cuda_pinned;
  return space == Space::host || (is_cudas && is_available(Backend::cuda));
}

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
  const auto refusal = [&] {
    return OutOfMemory(
        concat("cannot allocate ", bytes, " bytes in ", row(space).name, " for '", label, "'"));
  };
  if (surely_too_large(space, bytes)) throw refusal();
  void* block = nullptr;
  if (space != Space::host) {
    block = device_blocks::take(backing(space), bytes);
    if (block == nullptr) throw refusal();
  }
  Allocated* record = nullptr;
  try {
    record = Allocated::make(space, label, bytes, block);
  } catch (const std::bad_alloc&) {
    throw refusal();
  }
  Record::increment(record);
  if (space == Space::host && bytes >= 2 * huge_page) ask_for_huge_pages(record->elements(), bytes);
  return {static_cast<Record*>(record), record->elements()};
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

int memory::share_count(const void* record) {
  return static_cast<const Record*>(record)->use_count();
}

// Every launch asks this of every View, and dynamic_cast takes several times as long.
Owner* memory::owner_of(void* record) {
  auto* counted = static_cast<Record*>(record);
  return counted != nullptr && &typeid(*counted) == &typeid(Borrowed)
             ? &static_cast<Borrowed*>(counted)->owner
             : nullptr;
}

bool memory::may_be_mapped(void* record, const void* data, bool urgent) {
  using Pages = Borrowed::Pages;
  auto& pages = static_cast<Borrowed*>(static_cast<Record*>(record))->pages;
  if (pages == Pages::unmet && !urgent) {
    pages = Pages::met;
  } else if (pages <= Pages::met) {
    pages = is_anonymous_page(data) ? Pages::anonymous : Pages::mapped;
  }
  return pages != Pages::anonymous;
}

void memory::mark_exported(void* record) {
  if (auto* ours = dynamic_cast<Detached*>(static_cast<Record*>(record))) ours->exported = true;
}

bool memory::is_exported(const void* record) {
  const auto* ours = dynamic_cast<const Detached*>(static_cast<const Record*>(record));
  return ours != nullptr && ours->exported;
}

}  // namespace kokkos_jit
