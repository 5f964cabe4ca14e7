// The layouts and names that the DLPack standard fixes.
#pragma once

#include "python/calls.hpp"

namespace kokkos_jit::python::dlpack {

inline constexpr int cpu = 1;

struct Tensor {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t rank;
  uint8_t type_code;
  uint8_t bits;
  uint16_t lanes;
  int64_t* shape;
  int64_t* strides;
  uint64_t byte_offset;
};

struct Legacy {
  static constexpr const char* name = "dltensor";
  static constexpr const char* used_name = "used_dltensor";

  Tensor tensor;
  void* context;
  void (*deleter)(Legacy*);
};

struct Versioned {
  static constexpr const char* name = "dltensor_versioned";
  static constexpr const char* used_name = "used_dltensor_versioned";
  static constexpr uint64_t read_only = 1;
  static constexpr uint64_t is_copied = 2;

  uint32_t major;
  uint32_t minor;
  void* context;
  void (*deleter)(Versioned*);
  uint64_t flags;
  Tensor tensor;
};
static_assert(sizeof(Tensor) == 48 && sizeof(Legacy) == 64 && sizeof(Versioned) == 80);

// A producer's C functions, from DLPack 1.3 on. Each returns 0, or sets Python's error.
struct Exchange {
  static constexpr const char* name = "dlpack_exchange_api";

  uint32_t major;
  uint32_t minor;
  const Exchange* older;
  void* allocate;
  int (*export_unordered)(PyObject* array, Versioned** tensor);
  void* import_unordered;
  void* describe;
  int (*current_stream)(int32_t device_type, int32_t device_id, void** stream);
};

// It owns the tensor until a consumer renames it.
template <class Managed>
py::object capsule_of(Managed* managed) {
  return checked(PyCapsule_New(managed, Managed::name, [](PyObject* self) {
    if (PyCapsule_IsValid(self, Managed::name) == 0) return;
    auto* unconsumed = static_cast<Managed*>(PyCapsule_GetPointer(self, Managed::name));
    if (unconsumed->deleter != nullptr) unconsumed->deleter(unconsumed);
  }));
}

}  // namespace kokkos_jit::python::dlpack
