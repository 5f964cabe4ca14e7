// kokkos.array, and the constructors of the View classes.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

// One integer for each dimension.
class Integers {
 public:
  Integers() = default;
  explicit Integers(std::span<PyObject* const> items);
  Integers(int64_t count, int64_t each);
  static Integers of(py::handle sequence);

  operator Extents() const { return {values_, count_}; }  // NOLINT(google-explicit-constructor)

 private:
  int64_t values_[max_rank] = {};
  size_t count_ = 0;
};

py::object array(py::handle module, Call call);
py::object unmanaged_array(py::handle module, Call call);
PyObject* construct_view(PyTypeObject* type, PyObject* arguments, PyObject* keywords);

}  // namespace kokkos_jit::python
