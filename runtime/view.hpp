// The type-erased View: a descriptor and a share in its memory. Copies are shallow, as in Kokkos.
#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "kokkos_jit/accepts.hpp"
#include "runtime/memory.hpp"
#include "runtime/tables.hpp"

namespace kokkos_jit {

using abi::ViewType;
using Extents = std::span<const int64_t>;

inline constexpr int max_dynamic_rank = 7;

// Throws if no View can have `rank` dimensions.
void check_rank(int64_t rank, bool dynamic = false);
// "(2, 3)"
std::string format_shape(Extents extents);

class View : public abi::View {
 public:
  // Has extents of 0 and no memory. GCC clears a whole struct more slowly than its fields.
  explicit View(ViewType type = {}) {
    data = record = nullptr;
    std::memset(extents, 0, sizeof extents);
    std::memset(strides, 0, sizeof strides);
    this->type = type;
    residence = type.space;
    read_only = false;
  }
  // Takes a new share in the memory of `described`.
  explicit View(const abi::View& described) : abi::View(described) {
    if (record != nullptr) memory::retain(record);
  }
  View(const View& other) : View(static_cast<const abi::View&>(other)) {}
  View(View&& other) noexcept : abi::View(other) { other.record = nullptr; }
  View& operator=(View other) noexcept {
    std::swap<abi::View>(*this, other);
    return *this;
  }
  ~View() {
    if (record != nullptr) memory::release(record);
  }

  // A View that C++ has described. Padding makes it LayoutStride here.
  static View adopt(const abi::View& described);
  // The contents are not set. The rank of `type` is taken from `shape`.
  static View allocate(ViewType type, Extents shape, const std::string& label);
  // Like `allocate`, with the dimensions of `model` in the same order in memory.
  static View allocate_like(const View& model, ViewType type, const std::string& label);

  int rank() const { return type.rank; }
  Extents shape() const { return {extents, type.rank}; }
  int element_size() const { return row(type.dtype).size; }
  int64_t size() const {
    int64_t count = 1;
    for (const int64_t extent : shape()) count *= extent;
    return count;
  }
  int64_t bytes() const { return size() * element_size(); }
  std::string label() const { return record != nullptr ? memory::label(record) : "array"; }

  // Sets rank and extents, and the strides of `type.layout`. Throws for a shape that cannot exist.
  void set_shape(Extents shape);
  bool fits(Layout layout) const { return has_layout(*this, layout); }
  // Keeps the layout if it still fits, and otherwise takes the first that does.
  void infer_layout();
  // Whether the elements fill their memory without gaps, in any order of the dimensions.
  bool is_dense() const;
  // From the lowest byte to one past the highest.
  std::pair<const char*, const char*> footprint() const;

  void require_writable(const char* operation) const;
  char* address(int64_t offset) const {
    return static_cast<char*>(data) + (offset * element_size());
  }
};

// The dimensions from the fastest to the slowest in memory.
std::array<int, max_rank> memory_order(const View& view);

}  // namespace kokkos_jit
