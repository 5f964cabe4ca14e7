// The bodies under Kokkos's own policies, as an application would build them.

#include <pybind11/stl.h>

#include <kokkos_jit/pybind11.hpp>

#include "bodies.hpp"

template <class Data>
using V = Kokkos::View<Data>;
using Bounds = std::vector<int64_t>;

template <int Rank>
auto policy(const Bounds& begin, const Bounds& end) {
  if constexpr (Rank == 1) {
    return Kokkos::RangePolicy<>(begin[0], end[0]);
  } else {
    Kokkos::Array<int64_t, Rank> low = {};
    Kokkos::Array<int64_t, Rank> high = {};
    for (int k = 0; k < Rank; ++k) low[k] = begin[k], high[k] = end[k];
    return Kokkos::MDRangePolicy<Kokkos::Rank<Rank>>(low, high);
  }
}

template <int Position, class Type>
struct Member {
  Type value;
};

template <class Body, class... Members>
struct Functor : Members... {
  using value_type = double;  // Kokkos 3 cannot deduce it from a template

  template <class... Leading>
  KOKKOS_FUNCTION void operator()(Leading&&... leading) const {
    Body::call(leading..., Members::value...);
  }
};

template <class Body, int Rank, bool Reduces, class... Argument>
struct Launcher {
  template <int... Position>
  static auto functor(std::integer_sequence<int, Position...> /*positions*/,
                      const Argument&... arguments) {
    return Functor<Body, Member<Position, Argument>...>{{arguments}...};
  }

  static double run(const Bounds& begin, const Bounds& end, const Argument&... arguments) {
    const auto body = functor(std::make_integer_sequence<int, sizeof...(Argument)>(), arguments...);
    double sum = 0;
    if constexpr (Reduces) {
      Kokkos::parallel_reduce("peer", policy<Rank>(begin, end), body, sum);
    } else {
      Kokkos::parallel_for("peer", policy<Rank>(begin, end), body);
    }
    return sum;
  }
};

#define BODY(name)                                                   \
  struct name##_body {                                               \
    template <class... Types>                                        \
    KOKKOS_FORCEINLINE_FUNCTION static void call(Types&... values) { \
      name(values...);                                               \
    }                                                                \
  }
#define EXPORT(name, rank, reduces, ...) \
  self.def(#name, Launcher<name##_body, rank, reduces, __VA_ARGS__>::run)

BODY(triad);
BODY(dot);
BODY(spmv);
BODY(stencil7);
BODY(stencil25);
BODY(products);
BODY(particles);
BODY(contraction);
BODY(jacobi);
BODY(convolution);
BODY(horner);
BODY(norm);
BODY(nearest);
BODY(matvec);
BODY(symmetrize);
BODY(histogram);
BODY(lattice);
BODY(gravity);
BODY(arrhenius);
BODY(restriction);

void launch_often(int count, const V<double*>& x, const V<double*>& y) {
  for (int k = 0; k < count; ++k) {
    Kokkos::parallel_for("axpy", x.extent(0), KOKKOS_LAMBDA(int64_t i) { axpy(i, 2.0, x, y); });
  }
}

PYBIND11_MODULE(ahead_of_time, self) {
  EXPORT(triad, 1, false, V<double*>, V<double*>, V<double*>, double);
  EXPORT(dot, 1, true, V<double*>, V<double*>);
  EXPORT(spmv, 1, false, V<int*>, V<int*>, V<double*>, V<double*>, V<double*>);
  EXPORT(stencil7, 3, false, V<float***>, V<float***>);
  EXPORT(stencil25, 3, false, V<float***>, V<float***>);
  EXPORT(products, 1, false, V<double***>, V<double***>, V<double***>);
  EXPORT(particles, 2, false, V<double**>, V<double**>, V<double**>, double);
  EXPORT(contraction, 5, false, V<double**>, V<double*****>, V<double*****>);
  EXPORT(jacobi, 2, false, V<double**>, V<double**>);
  EXPORT(convolution, 2, false, V<float**>, V<float**>, V<float**>);
  EXPORT(horner, 1, false, V<double*>, V<double*>, V<double*>, int);
  EXPORT(norm, 3, true, V<double***>);
  EXPORT(nearest, 1, false, V<float**>, V<float**>, V<int*>);
  EXPORT(matvec, 1, false, V<double**>, V<double*>, V<double*>);
  EXPORT(symmetrize, 2, false, V<double**>, V<double**>);
  EXPORT(histogram, 1, false, V<double*>, V<int*>);
  EXPORT(lattice, 2, false, V<double***>, V<double***>);
  EXPORT(gravity, 1, false, V<float**>, V<float*>);
  EXPORT(arrhenius, 1, false, V<double*>, V<double*>);
  EXPORT(restriction, 3, false, V<double***>, V<double***>);
  self.def("launch_often", launch_often);
  self.def("take_int", [](int /*number*/) {});
  self.def("give_view", [](const Kokkos::View<double**, Kokkos::HostSpace>& view) { return view; });
  self.def("take_view", [](const Kokkos::View<double**, Kokkos::HostSpace>& /*view*/) {});
}
