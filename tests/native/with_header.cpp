// A module that uses <kokkos_jit/pybind11.hpp>.

#include <Kokkos_DynRankView.hpp>
#include <kokkos_jit/pybind11.hpp>

namespace {

using Host = Kokkos::HostSpace;
using Row = Kokkos::View<double*, Host>;

struct Box {
  Kokkos::View<float*****, Kokkos::LayoutLeft, Host> field;
  double numbers[2] = {1, 2};
  Kokkos::View<double*, Host, Kokkos::MemoryUnmanaged> inside{numbers, 2};
};

template <class View>
View same(View view) {
  return view;
}

}  // namespace

PYBIND11_MODULE(with_header, module) {
  kokkos_jit::import_kokkos();
  module.def("row", same<Row>);
  module.def("constant", same<Kokkos::View<const double*, Kokkos::DefaultHostExecutionSpace>>);
  module.def("triples", same<Kokkos::View<long long* [3], Kokkos::LayoutRight, Host,
                                          Kokkos::MemoryTraits<Kokkos::Atomic>>>);
  module.def("strided", same<Kokkos::View<Kokkos::complex<float>**, Kokkos::LayoutStride, Host>>);
  module.def("dynamic", same<Kokkos::DynRankView<uint8_t, Host>>);
  module.def("scalar", same<Kokkos::View<bool, Host>>);
  module.def("preferred", same<Kokkos::View<double********>>);
  module.def("which", [](const Row& /*view*/) { return "double"; });
  module.def("which", [](const Kokkos::View<int*, Host>& /*view*/) { return "int"; });
  module.def("grow", [](Row& view, int count) { Kokkos::resize(view, count); });
  module.def("drop_first", [](Kokkos::View<double*, Host, Kokkos::MemoryUnmanaged>& view) {
    view = std::decay_t<decltype(view)>(view.data() + 1, view.size() - 1);
  });
  module.def("on_heap", [](const Row& view) { return new Row(view); });
  module.def("unallocated", [] { return Kokkos::View<bool, Host>(); });
  module.def("padded", [] {
    return Kokkos::subview(Kokkos::View<double**, Kokkos::LayoutRight, Host>("wide", 2, 5),
                           Kokkos::ALL, std::pair(0, 2));
  });
  pybind11::class_<Box>(module, "Box")
      .def(pybind11::init())
      .def_readwrite("field", &Box::field)
      .def_readonly("inside", &Box::inside);
}
