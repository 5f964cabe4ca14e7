// Single elements to and from Python.
#pragma once

#include "python/calls.hpp"
#include "runtime/copy.hpp"

namespace kokkos_jit::python {

// complex_float32 and complex_float64.
void define_complex(py::module_& module);
py::object make_complex(DType dtype, double real, double imag);

py::object load(DType dtype, const void* element);
// Refuses what would lose more than precision: a float into an integer, a number out of range.
Scalar to_scalar(DType dtype, py::handle value);

// A number of Python's or NumPy's. Arrays convert to numbers too, but have a length.
inline bool is_scalar(py::handle object) {
  const PyMappingMethods* mapping = Py_TYPE(object.ptr())->tp_as_mapping;
  return PyNumber_Check(object.ptr()) != 0 && PySequence_Check(object.ptr()) == 0 &&
         (mapping == nullptr || mapping->mp_length == nullptr);
}

// Python's or NumPy's.
inline bool is_bool(py::handle object) {
  return PyBool_Check(object.ptr()) ||
         (!PyLong_Check(object.ptr()) &&
          std::string_view(Py_TYPE(object.ptr())->tp_name).starts_with("numpy.bool"));
}

// The type that a number keeps as a kernel's argument.
DType scalar_dtype(py::handle number);

// Clamped where it overflows.
int64_t to_index(py::handle object);

}  // namespace kokkos_jit::python
