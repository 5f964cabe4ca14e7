// DLPack 1.x, both ways, and its unversioned forerunner.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

// `object` is a producer or a capsule.
View import_dlpack(py::handle object, const std::string* label);

py::object export_dlpack(py::handle self, Call call);
py::object dlpack_device(py::handle self, Call call);

}  // namespace kokkos_jit::python
