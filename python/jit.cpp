#include "python/jit.hpp"

#include "jit/cpu.hpp"
#include "jit/installation.hpp"
#include "jit/queue.hpp"
#include "runtime/shims.hpp"
#include "runtime/tools.hpp"
#include "support/text.hpp"

namespace kokkos_jit::python {
namespace {

using namespace py::literals;

py::object path_text(const std::string& text) {
  return checked(PyUnicode_DecodeFSDefault(text.c_str()));
}

py::object wait_for_queue() {
  return with_callbacks([] {
    if (jit::stats().pending != 0) {
      const tools::Region region("kokkos-jit: waiting for the queue");
      const Unlocked unlocked;
      jit::wait_for_all(check_interrupts);
    }
    return py::none();
  });
}

py::dict statistics() {
  const jit::Stats stats = jit::stats();
  return py::dict("compiled"_a = stats.compiled, "cache_hits"_a = stats.cache_hits,
                  "specialized"_a = stats.specialized, "failed"_a = stats.failed,
                  "pending"_a = stats.pending, "compile_seconds"_a = stats.compile_seconds,
                  "load_seconds"_a = stats.load_seconds, "served_by_core"_a = served().by_core,
                  "served_by_shims"_a = served().by_shims);
}

py::list setting_rows() {
  const auto values = jit::settings();
  py::list rows;
  for (const jit::Setting& setting : jit::setting_table()) {
    const auto& value = (*values)[setting.name];
    rows.append(py::dict("name"_a = setting.name, "value"_a = path_text(value.text),
                         "origin"_a = value.origin, "help"_a = setting.help,
                         "accepts"_a = setting.accepts, "default"_a = setting.default_help,
                         "in_key"_a = setting.in_key));
  }
  return rows;
}

py::dict installation() {
  const jit::Build& build = jit::build;
  const auto path = [](std::string_view text) { return path_text(jit::installed(text)); };
  return py::dict("kokkos_version"_a = build.kokkos_version,
                  "kokkos_include"_a = path(build.kokkos_include),
                  "kokkos_library"_a = path(build.kokkos_library),
                  "kokkos_flags"_a = build.kokkos_flags, "kokkos_gpu"_a = build.kokkos_gpu,
                  "compiler"_a = path(build.compiler), "clang"_a = path(build.clang_library),
                  "nvcc"_a = path(build.nvcc), "cuda_runtime"_a = path(build.cuda_runtime));
}

}  // namespace

void define_jit(py::module_& module) {
  const jit::Build& build = jit::build;
  module.attr("version") = build.version;
  py::list numbers;
  for (const std::string& number : split(build.version, ".")) numbers.append(std::stoi(number));
  module.attr("version_info") = py::tuple(numbers);
  module.attr("build_info") =
      py::dict("library_architecture"_a = build.processor, "system_name"_a = build.system_name,
               "system_version"_a = build.system_version, "build_type"_a = build.build_type,
               "compiler"_a = build.compiler, "compiler_id"_a = build.compiler_id,
               "compiler_version"_a = build.compiler_version);
  module.def("_wait", wait_for_queue);
  module.def("_stats", statistics);
  module.def("_settings", setting_rows);
  module.def("_configure", [](const std::string& name, const py::bytes& text) {
    jit::configure(name, std::string(text));
  });
  module.def("_installation", installation);
  module.def("_native_cpu", jit::native_cpu);
}

}  // namespace kokkos_jit::python
