// __cuda_array_interface__ version 3, both ways.
#pragma once

#include "python/creation.hpp"
#include "python/foreign.hpp"
#include "runtime/device.hpp"

namespace kokkos_jit::python {

// What the interface says, checked. `array` points into this object.
class CudaInterface {
 public:
  explicit CudaInterface(const py::dict& interface);
  CudaInterface(const CudaInterface&) = delete;
  CudaInterface& operator=(const CudaInterface&) = delete;

  Described array = {};
  std::optional<device::Stream> stream;

 private:
  Integers shape_;
  Integers strides_;
};

View import_cuda_interface(py::handle object, const std::string* label);
// Raises AttributeError where there is none, since consumers probe with hasattr.
py::object export_cuda_interface(const View& view);

}  // namespace kokkos_jit::python
