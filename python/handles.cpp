#include "python/handles.hpp"

#include "python/enums.hpp"
#include "python/generic_casters.hpp"
#include "python/scalars.hpp"
#include "runtime/execution.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

using namespace py::literals;

std::shared_ptr<ExecutionSpace> make_space(const py::object& device, const py::object& stream,
                                           bool manage_stream) {
  const auto backend = to_enum<Backend>(device);
  require_available(backend);
  require_running();
  if (stream.is_none()) return std::make_shared<ExecutionSpace>(backend);
  // CuPy's streams keep their handle in `ptr`, PyTorch's in `cuda_stream`.
  const py::object handle = py::getattr(stream, "ptr", py::getattr(stream, "cuda_stream", stream));
  return std::make_shared<ExecutionSpace>(
      backend, reinterpret_cast<device::Stream>(to_index(handle)), manage_stream);
}

std::shared_ptr<RandomPool> make_pool(int bits, const py::object& device, const py::object& seed,
                                      int64_t states) {
  const auto backend = to_enum<Backend>(device);
  require_available(backend);
  if (states < 0 || states > INT32_MAX)
    throw std::invalid_argument(concat("a pool cannot have ", states, " states"));
  require_running();
  constexpr uint64_t default_seed = 0x9e3779b97f4a7c15;
  const uint64_t value =
      seed.is_none() ? default_seed
                     : PyLong_AsUnsignedLongLongMask(checked(PyNumber_Index(seed.ptr())).ptr());
  auto pool = std::make_shared<RandomPool>();
  pool->bits = bits;
  pool->backend = backend;
  pool->handle.seed = value;
  pool->handle.states = states;
  return pool;
}

// A class whose constructor is the base's with `fixed` as the first arguments.
void define_subclass(py::module_& module, const py::object& base, const std::string& name,
                     const std::string& cpp_type, const py::tuple& fixed) {
  const py::object type = handle_metaclass()(
      name, py::make_tuple(base),
      py::dict("__module__"_a = module.attr("__name__"), "cpp_type"_a = cpp_type));
  type.attr("__init__") = py::cpp_function(
      [base, fixed](const py::object& self, const py::args& arguments, const py::kwargs& keywords) {
        base.attr("__init__")(self, *fixed, *arguments, **keywords);
      },
      py::is_method(type));
  module.attr("_built_classes")[name.c_str()] = type;
}

}  // namespace

void define_handles(py::module_& module) {
  // Which classes there are depends on the build, so they are found as the View classes are.
  module.attr("_built_classes") = py::dict();
  py::class_<ExecutionSpace, std::shared_ptr<ExecutionSpace>> space(
      module, "ExecutionSpace", "An instance of a back end: on a GPU, a stream.");
  space
      .def(py::init(&make_space), "device"_a, "stream"_a = py::none(), "manage_stream"_a = false,
           py::keep_alive<1, 3>())
      .def_property_readonly("device",
                             [](const ExecutionSpace& self) { return from_enum(self.backend()); })
      .def(
          "fence",
          [](const ExecutionSpace& self) {
            require_running();
            const Unlocked unlocked;
            self.fence();
          },
          "Wait for the work on this instance.");

  py::class_<RandomPool, std::shared_ptr<RandomPool>> pool(
      module, "RandomPool", "A Kokkos::Random_XorShift pool of generators.");
  pool.def(py::init(&make_pool), "state"_a, "device"_a, "seed"_a = py::none(), "num_states"_a = 0)
      .def("_next_key", &RandomPool::next_key)
      .def_property_readonly("seed", [](const RandomPool& self) { return self.handle.seed; })
      .def_property_readonly("device",
                             [](const RandomPool& self) { return from_enum(self.backend); });

  for (size_t i = 0; i < backend_rows.size(); ++i) {
    const auto backend = static_cast<Backend>(i);
    if (!is_available(backend)) continue;
    define_subclass(module, space, concat("KokkosExecutionSpace_", row(backend).name),
                    concat("Kokkos::", row(backend).name), py::make_tuple(from_enum(backend)));
    for (const int bits : {64, 1024}) {
      define_subclass(
          module, pool, concat("KokkosXorShift", bits, "Pool_", row(backend).name),
          concat("Kokkos::Random_XorShift", bits, "_Pool<Kokkos::", row(backend).name, '>'),
          py::make_tuple(bits, from_enum(backend)));
    }
  }
}

}  // namespace kokkos_jit::python
