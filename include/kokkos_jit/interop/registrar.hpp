// Registers a View class with pybind11, so that its generic casters can return that C++ type.
//
// This is built into the package, and again as a shim where a client has another pybind11.
#pragma once

#include <pybind11/pybind11.h>

#include <kokkos_jit/interop/abi.hpp>

namespace kokkos_jit::interop {

namespace detail = pybind11::detail;

static_assert(sizeof(detail::instance) == sizeof(PyObject) + sizeof(abi::Pybind11Instance) &&
              offsetof(detail::instance, weakrefs) ==
                  sizeof(PyObject) + offsetof(abi::Pybind11Instance, weak_references));

inline bool add_type(void* python_type, const abi::Typed* typed,
                     void (*adopt)(void*, const void*)) {
  detail::internals& tables = detail::get_internals();
  const auto& cpp_type = *static_cast<const std::type_info*>(typed->type_info);
  if (tables.registered_types_cpp.contains(cpp_type)) return false;
  auto* info = new detail::type_info();
  info->type = static_cast<PyTypeObject*>(python_type);
  info->cpptype = &cpp_type;
  info->type_size = typed->size;
  info->type_align = typed->alignment;
  info->holder_size_in_ptrs = 1;
  info->init_instance = reinterpret_cast<decltype(info->init_instance)>(adopt);
  info->direct_conversions = &tables.direct_conversions[cpp_type];
  info->simple_type = true;
  info->simple_ancestors = true;
  tables.registered_types_cpp[cpp_type] = info;
  tables.registered_types_py[info->type] = {info};
  return true;
}

inline void release_patients(void* instance) {
  auto* self = static_cast<PyObject*>(instance);
  if (detail::get_internals().patients.contains(self)) detail::clear_patients(self);
}

inline constexpr abi::Registrar registrar = {PYBIND11_INTERNALS_ID, add_type, release_patients};

}  // namespace kokkos_jit::interop
