// kokkos.libpykokkos, under the name that pykokkos-base gave its extension.

#include "python/c_api.hpp"
#include "python/cache.hpp"
#include "python/copying.hpp"
#include "python/creation.hpp"
#include "python/enums.hpp"
#include "python/generic_casters.hpp"
#include "python/handles.hpp"
#include "python/jit.hpp"
#include "python/kernels.hpp"
#include "python/pickling.hpp"
#include "python/policies.hpp"
#include "python/precompile.hpp"
#include "python/scalars.hpp"
#include "python/sharing.hpp"
#include "python/tools.hpp"

namespace kokkos_jit::python {
namespace {

PyMethodDef functions[] = {
    method<array>(
        "array",
        "array(shape_label_or_array=None, shape=None, label=None, array=None, dtype=None, "
        "space=None, layout=None, trait=None, dynamic=False, order=None, rank=None)\n--\n\n"
        "A new View of zeros, or a View of another array's memory.\n\n"
        "The first argument is a shape, a label, one extent for each of `rank` dimensions, or an\n"
        "array to wrap. A new View is float64 in HostSpace, with its space's preferred layout."),
    method<unmanaged_array>(
        "unmanaged_array",
        "unmanaged_array(shape_label_or_array=None, shape=None, label=None, array=None, "
        "dtype=None, space=None, layout=None, trait=None, dynamic=False, order=None, rank=None)"
        "\n--\n\n"
        "Like `array`, but LayoutLeft reads a C-ordered array's memory in Fortran order."),
    method<deep_copy_function>(
        "deep_copy",
        "deep_copy(dst, src)\n--\n\n"
        "Copy a scalar, or an array of the same shape and dtype, into an array.\n\n"
        "Either may be a View or another library's, in any layout and space."),
    method<unpickle>("_unpickle", nullptr),
    {},
};

void define_backend_version(py::module_& module) {
  py::module_ versions =
      module.def_submodule("backend_version", "_OPENMP, or -1 where a back end is off.");
  versions.attr("openmp") = openmp_version();
  versions.attr("openmp_target") = -1;
}

}  // namespace

PYBIND11_MODULE(libpykokkos, module) {
  define_errors(module);
  define_enums(module);
  define_complex(module);
  define_generic_casters(module);
  define_c_api(module);
  define_view_base(module);
  define_view_classes(module);
  define_handles(module);
  define_policies(module);
  define_kernels(module);
  define_tools(module);
  define_jit(module);
  define_cache(module);
  define_precompile(module);
  define_sharing(module);
  define_lifecycle(module);
  define_backend_version(module);
  module.attr("max_concrete_rank") = max_rank;
  if (PyModule_AddFunctions(module.ptr(), functions) != 0) throw py::error_already_set();
}

}  // namespace kokkos_jit::python
