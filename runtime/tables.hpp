// Element types, memory spaces, back ends, layouts and traits: one row each, in enum order.
//
// Every row exists in every build. `name` is the spelling in class names, and `aliases` are the
// other names, separated by blanks, that Python knows it by.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kokkos_jit/abi.hpp"

namespace kokkos_jit {

struct DTypeRow {
  std::string_view name;
  std::string_view aliases;
  std::string_view numpy;
  std::string_view cpp;
  char kind;  // NumPy's letter; 'B' for bfloat16
  int size;
  const char* format;  // of the buffer protocol; null where there is none
};

inline constexpr std::array<DTypeRow, 15> dtype_rows = {{
    {"int8", "signed_char", "int8", "signed char", 'i', 1, "b"},
    {"int16", "short", "int16", "short", 'i', 2, "h"},
    {"int32", "int", "int32", "int", 'i', 4, "i"},
    {"int64", "long", "int64", "long", 'i', 8, "q"},
    {"uint8", "unsigned_char", "uint8", "unsigned char", 'u', 1, "B"},
    {"uint16", "unsigned_short", "uint16", "unsigned short", 'u', 2, "H"},
    {"uint32", "unsigned unsigned_int", "uint32", "unsigned int", 'u', 4, "I"},
    {"uint64", "unsigned_long", "uint64", "unsigned long", 'u', 8, "Q"},
    {"float32", "float", "float32", "float", 'f', 4, "f"},
    {"float64", "double", "float64", "double", 'f', 8, "d"},
    {"complex_float32_dtype", "complex_float_dtype complex64", "complex64",
     "Kokkos::complex<float>", 'c', 8, "Zf"},
    {"complex_float64_dtype", "complex_double_dtype complex128", "complex128",
     "Kokkos::complex<double>", 'c', 16, "Zd"},
    {"bool", "bool_", "bool", "bool", 'b', 1, "?"},
    {"float16", "half", "float16", "kokkos_jit::Float16", 'f', 2, "e"},
    {"bfloat16", "", "bfloat16", "kokkos_jit::BFloat16", 'B', 2, nullptr},
}};

enum class Backend : uint8_t { serial, threads, openmp, cuda, hpx, hip, sycl, openmp_target };

struct BackendRow {
  std::string_view name;
  std::string_view aliases;
  Space memory;
};

inline constexpr std::array<BackendRow, 8> backend_rows = {{
    {"Serial", "", Space::host},
    {"Threads", "", Space::host},
    {"OpenMP", "", Space::host},
    {"Cuda", "", Space::cuda},
    {"HPX", "", Space::host},
    {"HIP", "", Space::hip},
    {"SYCL", "", Space::sycl_shared},
    {"OpenMPTarget", "", Space::openmp_target},
}};

struct SpaceRow {
  std::string_view name;
  std::string_view aliases;
  std::string_view tool_name;  // what Kokkos Tools calls it
  bool host_accessible;
  bool device_accessible;
  bool runs_on_device;           // where its fills, copies and kernels run
  int dlpack_device;             // 0 where DLPack has none
  std::string_view memory_kind;  // MPI 4.1's name
};

inline constexpr std::array<SpaceRow, 11> space_rows = {{
    {"HostSpace", "Host Serial Threads OpenMP HPX", "Host", true, false, false, 1, "system"},
    {"CudaSpace", "Cuda", "Cuda", false, true, true, 2, "cuda:device"},
    {"CudaUVMSpace", "", "CudaUVM", true, true, true, 13, "cuda:managed"},
    {"CudaHostPinnedSpace", "", "CudaHostPinned", true, true, false, 3, "cuda:host"},
    {"HBWSpace", "", "HBW", true, false, false, 1, "system"},
    {"HIPSpace", "HIP", "HIP", false, true, true, 10, "rocm:device"},
    {"HIPHostPinnedSpace", "", "HIPHostPinned", true, true, false, 11, "rocm:host"},
    {"HIPManagedSpace", "", "HIPManaged", true, true, true, 0, "rocm:managed"},
    {"OpenMPTargetSpace", "OpenMPTarget", "OpenMPTarget", false, true, true, 0, ""},
    {"SYCLSharedUSMSpace", "SYCL", "SYCLSharedUSM", true, true, true, 14, "level_zero:shared"},
    {"SYCLDeviceUSMSpace", "", "SYCLDeviceUSM", false, true, true, 14, "level_zero:device"},
}};

struct NamedRow {
  std::string_view name;
  std::string_view aliases;
};

inline constexpr std::array<NamedRow, 3> layout_rows = {
    {{"LayoutRight", ""}, {"LayoutLeft", ""}, {"LayoutStride", ""}}};

struct TraitRow {
  std::string_view name;
  std::string_view aliases;
  unsigned flag;  // in Kokkos::MemoryTraits; 0 for those that are no part of a View's type here
};

inline constexpr std::array<TraitRow, 6> trait_rows = {{{"Managed", "", 0},
                                                        {"Unmanaged", "", 0},
                                                        {"RandomAccess", "", 2},
                                                        {"Atomic", "", 4},
                                                        {"Restrict", "", 8},
                                                        {"Aligned", "", 16}}};

constexpr const auto& rows_of(DType /*tag*/) { return dtype_rows; }
constexpr const auto& rows_of(Backend /*tag*/) { return backend_rows; }
constexpr const auto& rows_of(Space /*tag*/) { return space_rows; }
constexpr const auto& rows_of(Layout /*tag*/) { return layout_rows; }
constexpr const auto& rows_of(Trait /*tag*/) { return trait_rows; }

template <class Enum>
constexpr const auto& row(Enum member) {
  return rows_of(member)[static_cast<size_t>(member)];
}

// Kokkos's choice: threads on a device read neighbouring values of the first index.
constexpr Layout preferred_layout(Space space) {
  return row(space).runs_on_device ? Layout::left : Layout::right;
}

}  // namespace kokkos_jit
