// A View that can be indexed and asked its shape, and does nothing else.
#pragma once

// clang-format off
#include <kokkos_jit/lean/spaces.hpp>
#include <kokkos_jit/wanted.hpp>
// clang-format on

#include <kokkos_jit/kernel/facts.hpp>
#include <utility>

namespace kokkos_jit::lean {

// A View's template arguments come in the order layout, space, traits, and each may be absent.
template <class Layout, class Space, class Traits, class... Properties>
struct Parse {
  using memory_space = typename Space::memory_space;
  using array_layout =
      std::conditional_t<std::is_void_v<Layout>, typename Space::preferred_layout, Layout>;
  using memory_traits = typename Traits::memory_traits;
};

template <class Layout, class Space, class Traits, class First, class... Rest>
  requires(std::is_same_v<First, Kokkos::LayoutStride> ||
           layout_of<First> != kokkos_jit::Layout::stride)
struct Parse<Layout, Space, Traits, First, Rest...> : Parse<First, Space, Traits, Rest...> {};

template <class Layout, class Space, class Traits, class First, class... Rest>
  requires requires { typename First::preferred_layout; }
struct Parse<Layout, Space, Traits, First, Rest...> : Parse<Layout, First, Traits, Rest...> {};

template <class Layout, class Space, class Traits, class First, class... Rest>
  requires requires { typename First::memory_traits; }
struct Parse<Layout, Space, Traits, First, Rest...> : Parse<Layout, Space, First, Rest...> {};

// Whether a View of type `From` is always a valid `To`. Kokkos allows more, and checks at run time.
template <class To, class From>
constexpr bool always_converts() {
  constexpr abi::Wanted to = wanted_by<To>();
  constexpr abi::Wanted from = wanted_by<From>();
  for (int k = 0; k < max_rank; ++k) {
    if (to.extents[k] != 0 && to.extents[k] != from.extents[k]) return false;
  }
  const bool same_order = to.type.layout == from.type.layout || to.type.layout == Layout::stride ||
                          (to.type.rank <= 1 && from.type.layout != Layout::stride);
  return same_order && to.type.rank == from.type.rank && to.type.space == from.type.space &&
         std::is_convertible_v<typename From::value_type(*)[], typename To::value_type(*)[]>;
}

// Ends a host kernel. A device thread goes on with a dummy element, and the first fault is kept.
template <class Element>
KOKKOS_JIT_FUNCTION Element& out_of_range(abi::Fault* fault, const void* data, int axis,
                                          int64_t index) {
#ifdef __CUDA_ARCH__
  __shared__ uint4 dummy[(sizeof(Element) + 15) / 16];
  auto* kind = reinterpret_cast<int*>(&fault->kind);
  if (*static_cast<volatile int*>(kind) == 0 &&
      atomicCAS(kind, 0, static_cast<int>(abi::Fault::Kind::index_range)) == 0) {
    fault->data = data;
    fault->axis = axis;
    fault->index = index;
  }
  return *reinterpret_cast<Element*>(dummy);
#else
  (void)fault;
  throw abi::Fault{abi::Fault::Kind::index_range, 0, {}, data, axis, index, {}};
#endif
}

}  // namespace kokkos_jit::lean

namespace Kokkos {

template <class Data, class... Properties>
class View {
  using Shape = kokkos_jit::Dimensions<Data>;
  using Parsed =
      kokkos_jit::lean::Parse<void, DefaultExecutionSpace, MemoryTraits<0>, Properties...>;
  static constexpr int dimensions = Shape::rank;

 public:
  struct traits {
    using data_type = Data;
    using memory_traits = typename Parsed::memory_traits;
  };
  using value_type = typename Shape::element;
  using non_const_value_type = std::remove_const_t<value_type>;
  using const_value_type = const value_type;
  using array_layout = typename Parsed::array_layout;
  using memory_space = typename Parsed::memory_space;
#if KOKKOS_VERSION >= 40100
  static constexpr std::integral_constant<size_t, dimensions> rank = {};
#else
  enum { rank = dimensions };
#endif

  // Not Kokkos's: this is how a launch makes one.
  KOKKOS_JIT_FUNCTION View(kokkos_jit::abi::Fault* fault, value_type* data, const int64_t* extents,
                           const int64_t* strides)
      : data_(data), fault_(fault) {
    copy_shape(extents, strides, std::make_integer_sequence<int, dimensions>());
  }

  // It takes part in overloading wherever Kokkos's might, so that no other overload wins instead.
  template <class... Other>
  KOKKOS_JIT_FUNCTION View(const View<Other...>& other)  // NOLINT(google-explicit-constructor)
      : View(other.fault_, other.data_, other.extents_, other.strides_) {
    static_assert(kokkos_jit::lean::always_converts<View, View<Other...>>());
  }

  template <class... Index>
    requires(sizeof...(Index) == dimensions && (std::is_integral_v<Index> && ...))
  KOKKOS_JIT_FUNCTION value_type& operator()(Index... index) const {
    return element(std::make_integer_sequence<int, dimensions>(), index...);
  }

  template <class Index>
  KOKKOS_JIT_FUNCTION value_type& operator[](Index index) const {
    return (*this)(index);
  }

  KOKKOS_JIT_FUNCTION size_t extent(size_t axis) const {
    return axis < dimensions ? extents_[axis] : 1;
  }
  KOKKOS_JIT_FUNCTION int extent_int(size_t axis) const { return static_cast<int>(extent(axis)); }
  KOKKOS_JIT_FUNCTION size_t stride(size_t axis) const {
    if constexpr (layout == kokkos_jit::Layout::stride) {
      return axis < dimensions ? strides_[axis] : 0;
    } else {
      // An array may come with any stride for an extent of 1, but Kokkos derives them all.
      size_t product = 1;
      for (size_t k = 0; k < dimensions; ++k) {
        if (layout == kokkos_jit::Layout::left ? k < axis : k > axis) product *= extents_[k];
      }
      return product;
    }
  }
  KOKKOS_JIT_FUNCTION value_type* data() const { return data_; }
  KOKKOS_JIT_FUNCTION size_t size() const {
    size_t count = 1;
    for (int k = 0; k < dimensions; ++k) count *= extents_[k];
    return count;
  }

 private:
  template <class, class...>
  friend class View;

  static constexpr kokkos_jit::Layout layout = kokkos_jit::layout_of<array_layout>;
  static constexpr int unit_axis = layout == kokkos_jit::Layout::left    ? 0
                                   : layout == kokkos_jit::Layout::right ? dimensions - 1
                                                                         : -1;

  template <int... Axis>
  KOKKOS_JIT_FUNCTION void copy_shape(const int64_t* extents, const int64_t* strides,
                                      std::integer_sequence<int, Axis...> /*axes*/) {
    ((extents_[Axis] = Shape::extent(Axis) != 0 ? Shape::extent(Axis) : extents[Axis]), ...);
    ((strides_[Axis] = Axis == unit_axis ? 1 : strides[Axis]), ...);
  }

  template <int... Axis, class... Index>
  KOKKOS_JIT_FUNCTION value_type& element(std::integer_sequence<int, Axis...> /*axes*/,
                                          Index... index) const {
    namespace fact = kokkos_jit::abi::fact;
    if (kokkos_jit::kernel::holds(fact::checked)) {
      int axis = -1;
      int64_t at = 0;
      (void)((static_cast<uint64_t>(index) >= static_cast<uint64_t>(extents_[Axis]) &&
              (axis = Axis, at = index, true)) ||
             ...);
      if (axis >= 0) return kokkos_jit::lean::out_of_range<value_type>(fault_, data_, axis, at);
    }
    // Offsets stay 64-bit: a truncation would hide from the compiler that `i + 1` is a neighbour.
    return data_[(0 + ... +
                  (static_cast<int64_t>(index) * (Axis == unit_axis ? 1 : strides_[Axis])))];
  }

  value_type* data_;
  kokkos_jit::abi::Fault* fault_;
  int64_t extents_[dimensions + (dimensions == 0)];
  int64_t strides_[dimensions + (dimensions == 0)];
};

}  // namespace Kokkos
