// A C++ class with Views, bound with one header and no conversion code.

#include <kokkos_jit/pybind11.hpp>

using Vectors = Kokkos::View<double* [3]>;

struct Particles {
  explicit Particles(int count) : position("position", count) {}

  // Any layout or stride will do for `velocity`, and so will a read-only array.
  void drift(const Kokkos::View<const double**, Kokkos::LayoutStride>& velocity,
             double time) const {
    const Vectors x = position;
    Kokkos::parallel_for(
        "drift", Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {x.extent_int(0), 3}),
        KOKKOS_LAMBDA(int i, int k) { x(i, k) += time * velocity(i, k); });
  }

  Vectors position;
};

PYBIND11_MODULE(particles, module) {
  kokkos_jit::import_kokkos();
  pybind11::class_<Particles>(module, "Particles")
      .def(pybind11::init<int>())
      .def("drift", &Particles::drift)
      .def_readwrite("position", &Particles::position);
}
