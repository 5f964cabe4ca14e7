// A module as people wrote them for pykokkos-base: it knows nothing of kokkos-jit.

#include <pybind11/pybind11.h>

#include <Kokkos_Core.hpp>
#include <Kokkos_Random.hpp>

namespace {

#if KOKKOS_VERSION >= 30700 && KOKKOS_VERSION < 50000
template <class Data, class Layout = Kokkos::LayoutRight>
using View = Kokkos::View<Data, Layout, Kokkos::HostSpace, Kokkos::Experimental::EmptyViewHooks>;
#else
template <class Data, class Layout = Kokkos::LayoutRight>
using View = Kokkos::View<Data, Layout, Kokkos::HostSpace>;
#endif

struct Block {
  View<float*****> field;
};

}  // namespace

PYBIND11_MODULE(generic, module) {
  module.def("corner", [](const View<int*******, Kokkos::LayoutLeft>& view) {
    return view(1, 0, 0, 0, 0, 0, 1);
  });
  module.def("generate", [](int rows) { return View<double**>("generated", rows, 2); });
  module.def("boxed", [](int rows) { return std::make_unique<View<double**>>("boxed", rows, 2); });
  module.def("grow", [](View<double*>& view, int count) { Kokkos::resize(view, count); });
  // NOLINTBEGIN(readability-static-accessed-through-instance): static only in Kokkos 3
  module.def("threads",
             [](const Kokkos::DefaultHostExecutionSpace& space) { return space.concurrency(); });
  // NOLINTEND(readability-static-accessed-through-instance)
  module.def("draw", [](const Kokkos::Random_XorShift64_Pool<Kokkos::Serial>& pool) {
    auto generator = pool.get_state();
    const auto number = generator.urand();
    pool.free_state(generator);
    return number;
  });
  pybind11::class_<Block>(module, "Block")
      .def(pybind11::init())
      .def_readwrite("field", &Block::field)
      .def("renew", [](Block& self) { Kokkos::realloc(self.field, 2, 2, 2, 2, 2); });
}
