#include "python/precompile.hpp"

#include "jit/record.hpp"
#include "python/enums.hpp"
#include "runtime/replay.hpp"
#include "runtime/shims.hpp"

namespace kokkos_jit::python {
namespace {

// A function that waits for the shim.
py::object start_building(jit::Request request) {
  const auto shim = jit::build_only(std::move(request));
  return py::cpp_function([shim] {
    const Unlocked unlocked;
    jit::wait(shim, check_interrupts);
  });
}

py::object precompile_view(const py::object& dtype, int64_t rank, const py::object& layout,
                           const py::object& space, const py::object& trait) {
  check_rank(rank);
  ViewType type = {to_enum<DType>(dtype), to_enum<Space>(space),      Layout::right,
                   to_enum<Trait>(trait), static_cast<uint8_t>(rank), false};
  type.layout = layout.is_none() ? preferred_layout(type.space) : to_enum<Layout>(layout);
  require_available(type.space);
  return start_building(shim_request(type));
}

py::list precompile_record(const std::string& path) {
  py::list waits;
  for (const cache::Fields& recorded : jit::read_record(path)) {
    try {
      std::optional<jit::Request> request = [&] {
        const Unlocked unlocked;
        return replay(recorded, check_interrupts);
      }();
      waits.append(request ? start_building(std::move(*request)) : py::cpp_function([] {}));
    } catch (const jit::CompileError&) {
      // It counts as one failure, and the rest is still compiled.
      waits.append(
          py::cpp_function([error = std::current_exception()] { std::rethrow_exception(error); }));
    }
  }
  return waits;
}

}  // namespace

void define_precompile(py::module_& module) {
  module.def("_precompile_view", precompile_view);
  module.def("_precompile_record", precompile_record);
}

}  // namespace kokkos_jit::python
