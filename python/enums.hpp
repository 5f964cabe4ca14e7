// dtype, device, memory_space, layout and memory_trait, and the queries about them.
#pragma once

#include "python/calls.hpp"
#include "runtime/tables.hpp"

namespace kokkos_jit::python {

void define_enums(py::module_& module);

// Accepts a member, its number or any of its names. A back end stands for its memory space and the
// other way round, and NumPy's types stand for dtypes.
template <class Enum>
Enum to_enum(py::handle object);

template <class Enum>
py::object from_enum(Enum member);

bool is_enum_member(py::handle object);

// The member itself for bfloat16, which NumPy lacks.
py::object numpy_dtype(DType dtype);
// By NumPy's letter and size in bytes.
std::optional<DType> find_dtype(char kind, int64_t size);

}  // namespace kokkos_jit::python
