// Which arrays a C++ View type can stand for. Kokkos's names must have been declared, by its own
// headers or by the lean ones.
#pragma once

#include <kokkos_jit/element.hpp>
#include <kokkos_jit/kernel_abi.hpp>
#include <type_traits>

namespace kokkos_jit {

template <class Type>
concept AnyView = requires {
  typename Type::array_layout;
  typename Type::traits::memory_traits;
};

template <class Type>
concept DynamicView = AnyView<Type> && requires(const Type& view) { view.ConstDownCast(); };

template <class Type>
concept ComplexNumber = requires(const Type& number) {
  number.imag();
  typename Type::value_type;
};

template <class Type>
concept Element = std::is_arithmetic_v<Type> || ComplexNumber<Type> ||
                  std::is_same_v<Type, Float16> || std::is_same_v<Type, BFloat16>;

// By kind and size, so that `long long` and `long` are both int64.
template <Element Type>
constexpr DType dtype_of() {
  constexpr int width = __builtin_ctz(sizeof(Type));
  static_assert(sizeof(Type) <= (ComplexNumber<Type> ? 16 : 8), "Python has no type this wide");
  if (std::is_same_v<Type, bool>) return DType::boolean;
  if (std::is_same_v<Type, Float16>) return DType::float16;
  if (std::is_same_v<Type, BFloat16>) return DType::bfloat16;
  if (ComplexNumber<Type>) return sizeof(Type) == 8 ? DType::complex64 : DType::complex128;
  if (std::is_floating_point_v<Type>) return sizeof(Type) == 4 ? DType::float32 : DType::float64;
  return static_cast<DType>(static_cast<int>(std::is_signed_v<Type> ? DType::int8 : DType::uint8) +
                            width);
}

template <class Type>
constexpr Space space_of() {
#ifdef KOKKOS_ENABLE_CUDA
  if (std::is_same_v<Type, Kokkos::CudaSpace>) return Space::cuda;
  if (std::is_same_v<Type, Kokkos::CudaUVMSpace>) return Space::cuda_managed;
  if (std::is_same_v<Type, Kokkos::CudaHostPinnedSpace>) return Space::cuda_pinned;
#endif
  return Space::host;
}

template <class Type>
inline constexpr Layout layout_of = std::is_same_v<Type, Kokkos::LayoutRight>  ? Layout::right
                                    : std::is_same_v<Type, Kokkos::LayoutLeft> ? Layout::left
                                                                               : Layout::stride;

// The stars and brackets of `double**[3]`.
template <class Data>
struct Dimensions {
  using element = Data;
  static constexpr int rank = 0;
  KOKKOS_JIT_FUNCTION static constexpr int64_t extent(int /*axis*/) { return 0; }
  static constexpr int fixed = 0;
};
template <class Data>
struct Dimensions<Data*> : Dimensions<Data> {
  static constexpr int rank = Dimensions<Data>::rank + 1;
};
template <class Data, size_t Extent>
struct Dimensions<Data[Extent]> {
  using Inner = Dimensions<Data>;
  using element = typename Inner::element;
  static constexpr int rank = Inner::rank + 1;
  static constexpr int fixed = Inner::fixed + 1;
  // 0 for a star. Stars come first, and then the brackets from the outermost in.
  KOKKOS_JIT_FUNCTION static constexpr int64_t extent(int axis) {
    return axis < rank - fixed ? 0 : axis == rank - fixed ? Extent : Inner::extent(axis - 1);
  }
};

template <AnyView View>
constexpr abi::Wanted wanted_by() {
  using Shape = Dimensions<typename View::traits::data_type>;
  using Traits = typename View::traits::memory_traits;
  const Trait trait = Traits::is_atomic          ? Trait::atomic
                      : Traits::is_aligned       ? Trait::aligned
                      : Traits::is_random_access ? Trait::random_access
                      : Traits::is_restrict      ? Trait::no_alias
                                                 : Trait::managed;
  abi::Wanted wanted = {
      {dtype_of<std::remove_const_t<typename View::value_type>>(),
       space_of<typename View::memory_space>(), layout_of<typename View::array_layout>, trait,
       Shape::rank, DynamicView<View>},
      !std::is_const_v<typename View::value_type>,
      std::is_same_v<typename View::memory_space, Kokkos::AnonymousSpace>,
      {}};
  for (int axis = 0; axis < Shape::rank; ++axis) wanted.extents[axis] = Shape::extent(axis);
  return wanted;
}

}  // namespace kokkos_jit
