// Kokkos's own deep_copy from LayoutRight to LayoutLeft, on memory that Python owns.

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace {

template <class Element, int Rank>
struct Stars {
  using type = typename Stars<Element*, Rank - 1>::type;
};
template <class Element>
struct Stars<Element, 0> {
  using type = Element;
};

template <class Element, int... Axis>
void copy(void* dst, void* src, const int64_t* shape,
          std::integer_sequence<int, Axis...> /*axes*/) {
  using Data = typename Stars<Element, sizeof...(Axis)>::type;
  Kokkos::deep_copy(
      Kokkos::View<Data, Kokkos::LayoutLeft>(static_cast<Element*>(dst), shape[Axis]...),
      Kokkos::View<Data, Kokkos::LayoutRight>(static_cast<Element*>(src), shape[Axis]...));
}

using float32_t = float;
using float64_t = double;
using complex128_t = Kokkos::complex<double>;

}  // namespace

#define CASE(dtype, rank)                                                             \
  extern "C" void copy_##dtype##_##rank(void* dst, void* src, const int64_t* shape) { \
    copy<dtype##_t>(dst, src, shape, std::make_integer_sequence<int, rank>());        \
  }

CASE(uint8, 2)
CASE(uint8, 3)
CASE(int16, 2)
CASE(int16, 3)
CASE(float32, 2)
CASE(float32, 3)
CASE(float32, 5)
CASE(float32, 7)
CASE(float64, 2)
CASE(float64, 3)
CASE(float64, 4)
CASE(float64, 7)
CASE(complex128, 2)
CASE(complex128, 3)
