// What a conversion's shim reads and writes: `static_cast<Into<A>>(B)` is NumPy's `astype`.
#pragma once

#include <kokkos_jit/element.hpp>

namespace kokkos_jit::move {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real real;
  Real imag;
};

template <class Number>
struct Into {
  template <class From>
  KOKKOS_JIT_FUNCTION explicit Into(From from) : value(static_cast<Number>(from)) {}
  template <class Real>
  KOKKOS_JIT_FUNCTION explicit Into(Complex<Real> from) : value(static_cast<Number>(from.real)) {
    if constexpr (__is_same(Number, bool)) value = value || from.imag != 0;
  }

  Number value;
};

template <class Real>
struct Into<Complex<Real>> {
  template <class From>
  KOKKOS_JIT_FUNCTION explicit Into(From from) : value{static_cast<Real>(from), 0} {}
  template <class Other>
  KOKKOS_JIT_FUNCTION explicit Into(Complex<Other> from)
      : value{static_cast<Real>(from.real), static_cast<Real>(from.imag)} {}

  Complex<Real> value;
};

}  // namespace kokkos_jit::move
