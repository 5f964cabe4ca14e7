// Other libraries' arrays as Views, without a copy.
#pragma once

#include "python/view_object.hpp"

namespace kokkos_jit::python {

bool is_numpy_array(py::handle object);
// Of a NumPy array; nothing if its dtype is an unusual one.
std::optional<DType> numpy_elements(py::handle array);
bool has_dlpack(py::handle object);
// Whether `as_view` has a way to ask it for its memory.
bool is_array(py::handle object);

// Throws for a NumPy array with elements that a mask hides, since a View would show them.
void refuse_masked(py::handle object);

// Shares the memory of a View, or of anything with DLPack, the buffer protocol or an array
// interface. Foreign memory gets `label`, or else the default one.
View as_view(py::handle object, const std::string* label = nullptr);

// The same for as long as the caller holds `object`. It may have no share, and so no label.
View as_borrowed_view(py::handle object);

// What a protocol says about an array.
struct Described {
  void* data;
  DType dtype;
  Space space;
  bool read_only;
  Extents shape;
  const int64_t* strides;  // null for C order
  int64_t stride_bytes;    // what a stride of 1 is
};

// Holds a new reference to `object`.
Owner holding(py::handle object);
// Whether its memory is known to be this process's alone, and at one address.
bool has_private_memory(py::handle object);

// Takes over `owner`, even if it throws.
View adopt(const Described& array, Owner owner, const std::string* label);

}  // namespace kokkos_jit::python
