// The bodies built ahead of time in two ways: under Kokkos's default policies, and carefully.
//
// Careful code makes small extents static. It has plain inner loops on the host, and one flat range
// on the GPU.

#include <pybind11/stl.h>

#include <array>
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

// The ends of a nest of loops; 0 for one that is known only at run time.
template <int... End>
struct Ends {
  static constexpr int rank = sizeof...(End);
  static constexpr int fixed(int axis) { return std::array{End...}[axis]; }
};

// One iteration of a RangePolicy over a nest of loops.
template <class Inner, class Nest>
struct Careful {
  using value_type = double;
  static constexpr bool is_flat =
      !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;
  template <int Axis>
  static constexpr int fixed = Nest::fixed(Axis);

  template <class... Sum>
  KOKKOS_FUNCTION void operator()(int at, Sum&... sum) const {
    visit<0>(at, [&](auto... index) { inner(index..., sum...); });
  }

  template <int Axis, class Body, class... Index>
  KOKKOS_FORCEINLINE_FUNCTION void visit(unsigned at, const Body& body, Index... index) const {
    if constexpr (Axis == Nest::rank) {
      body(index...);
    } else if constexpr (is_flat ? Axis == Nest::rank - 1 : Axis == 0) {
      visit<Axis + 1>(0, body, index..., begin + static_cast<int>(at));
    } else if constexpr (is_flat) {
      const unsigned count = fixed<Axis> != 0 ? fixed<Axis> : counts[Axis];
      visit<Axis + 1>(at / count, body, index..., begin + static_cast<int>(at % count));
    } else if constexpr (fixed<Axis> != 0) {
      for (int i = 0; i < fixed<Axis>; ++i) visit<Axis + 1>(0, body, index..., i);
    } else {
      for (int64_t i = 0; i < counts[Axis]; ++i) visit<Axis + 1>(0, body, index..., begin + i);
    }
  }

  Inner inner;
  int begin;  // of every loop
  Kokkos::Array<int, Nest::rank> counts;
};

template <bool Reduces, class Policy, class Body>
double launch(const Policy& range, const Body& body) {
  double sum = 0;
  if constexpr (Reduces) {
    Kokkos::parallel_reduce("peer", range, body, sum);
  } else {
    Kokkos::parallel_for("peer", range, body);
  }
  return sum;
}

template <class Body, int Rank, bool Reduces, class... Argument>
struct Launcher {
  using Positions = std::make_integer_sequence<int, sizeof...(Argument)>;

  template <int... Position>
  static auto functor(std::integer_sequence<int, Position...> /*positions*/,
                      const Argument&... arguments) {
    return Functor<Body, Member<Position, Argument>...>{{arguments}...};
  }

  static double run(const Bounds& begin, const Bounds& end, const Argument&... arguments) {
    return launch<Reduces>(policy<Rank>(begin, end), functor(Positions(), arguments...));
  }

  template <class Nest>
  static double run_carefully(const Bounds& begin, const Bounds& end,
                              const Argument&... arguments) {
    const auto inner = functor(Positions(), arguments...);
    Careful<decltype(inner), Nest> body = {inner, static_cast<int>(begin[0]), {}};
    int count = 1;
    for (int k = 0; k < Rank; ++k) {
      body.counts[k] = static_cast<int>(end[k] - begin[k]);
      if (k == 0 || body.is_flat) count *= body.counts[k];
    }
    return launch<Reduces>(Kokkos::RangePolicy<Kokkos::IndexType<int>>(0, count), body);
  }
};

KOKKOS_INLINE_FUNCTION void horner12(int64_t i, const auto& weights, const auto& x, const auto& y,
                                     int /*degree*/) {
  horner(i, weights, x, y, 12);
}

#define BODY(name)                                                   \
  struct name##_body {                                               \
    template <class... Types>                                        \
    KOKKOS_FORCEINLINE_FUNCTION static void call(Types&... values) { \
      name(values...);                                               \
    }                                                                \
  }
#define CAREFUL(name, body, nest, reduces, ...) \
  self.def("careful_" #name,                    \
           Launcher<body##_body, nest::rank, reduces, __VA_ARGS__>::run_carefully<nest>)
#define USUAL(name, nest, reduces, ...) \
  self.def(#name, Launcher<name##_body, nest::rank, reduces, __VA_ARGS__>::run)
#define BOTH(name, ...) USUAL(name, __VA_ARGS__), CAREFUL(name, name, __VA_ARGS__)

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
BODY(horner12);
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
  using Line = Ends<0>;
  using Plane = Ends<0, 0>;
  using Cube = Ends<0, 0, 0>;
  using Triples = Ends<0, 3>;
  using Elements = Ends<0, 5, 6, 6, 6>;
  BOTH(triad, Line, false, V<double*>, V<double*>, V<double*>, double);
  BOTH(dot, Line, true, V<double*>, V<double*>);
  BOTH(spmv, Line, false, V<int*>, V<int*>, V<double*>, V<double*>, V<double*>);
  BOTH(stencil7, Cube, false, V<float***>, V<float***>);
  BOTH(stencil25, Cube, false, V<float***>, V<float***>);
  BOTH(jacobi, Plane, false, V<double**>, V<double**>);
  BOTH(norm, Cube, true, V<double***>);
  BOTH(matvec, Line, false, V<double**>, V<double*>, V<double*>);
  BOTH(symmetrize, Plane, false, V<double**>, V<double**>);
  BOTH(histogram, Line, false, V<double*>, V<int*>);
  BOTH(arrhenius, Line, false, V<double*>, V<double*>);
  BOTH(restriction, Cube, false, V<double***>, V<double***>);

  USUAL(products, Line, false, V<double***>, V<double***>, V<double***>);
  USUAL(particles, Triples, false, V<double**>, V<double**>, V<double**>, double);
  USUAL(contraction, Elements, false, V<double**>, V<double*****>, V<double*****>);
  USUAL(convolution, Plane, false, V<float**>, V<float**>, V<float**>);
  USUAL(horner, Line, false, V<double*>, V<double*>, V<double*>, int);
  USUAL(nearest, Line, false, V<float**>, V<float**>, V<int*>);
  USUAL(lattice, Plane, false, V<double***>, V<double***>);
  USUAL(gravity, Line, false, V<float**>, V<float*>);

  using Matrices = V<double* [4][4]>;
  using Vectors = V<double* [3]>;
  using Fields = V<double* [5][6][6][6]>;
  CAREFUL(products, products, Line, false, Matrices, Matrices, Matrices);
  CAREFUL(particles, particles, Triples, false, Vectors, Vectors, Vectors, double);
  CAREFUL(contraction, contraction, Elements, false, V<double[6][6]>, Fields, Fields);
  CAREFUL(convolution, convolution, Plane, false, V<float**>, V<float[5][5]>, V<float**>);
  CAREFUL(horner, horner12, Line, false, V<double*>, V<double*>, V<double*>, int);
  CAREFUL(nearest, nearest, Line, false, V<float* [3]>, V<float[8][3]>, V<int*>);
  CAREFUL(lattice, lattice, Plane, false, V<double** [9]>, V<double** [9]>);
  CAREFUL(gravity, gravity, Line, false, V<float* [3]>, V<float*>);

  self.def("launch_often", launch_often);
  self.def("take_int", [](int /*number*/) {});
  self.def("give_view", [](const Kokkos::View<double**, Kokkos::HostSpace>& view) { return view; });
  self.def("take_view", [](const Kokkos::View<double**, Kokkos::HostSpace>& /*view*/) {});
}
