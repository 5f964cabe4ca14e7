// The boundary between kokkos-jit and other people's extension modules.
#pragma once

#include <kokkos_jit/kernel_abi.hpp>

namespace kokkos_jit::abi {

// In the capsule of this name. Objects are PyObject*, and every call needs the GIL.
struct PythonApi {
  static constexpr const char* capsule = "kokkos.libpykokkos._C_API";

  int32_t version;
  // Which Kokkos the package runs on: the address of its is_initialized, and compat::configuration.
  const void* kokkos;
  const char* configuration;

  // Sets Python's error and returns false if Kokkos cannot run.
  bool (*start)();
  // False, with no error set, if `object` is not a suitable array. On success the caller holds one
  // reference to `view->record`. Only Views suit unless `convert` is set.
  bool (*from_python)(void* object, const Wanted* wanted, bool convert, View* view);
  // A new reference, or null with an error set. `owner`, if there is one, is kept alive with it.
  void* (*to_python)(const View* view, void* owner);
  // C++ has resized or reassigned the View that it was lent.
  void (*update)(void* object, const View* view);
};

// What the shim of one exact C++ type provides, for modules that use pybind11's generic casters.
struct Typed {
  const void* type_info;  // std::type_info
  size_t size;
  size_t alignment;
  // Makes a View from an abi::View, or finds the object of an abi::Handle. May throw.
  void* (*make)(void* source);
  // These two are null except for Views. The record is borrowed from `object`.
  void (*describe)(const void* object, View* view);
  void (*destroy)(void* object);
};

// How pybind11 lays out an instance, after PyObject's head. It has not changed since 2.2.
struct Pybind11Instance {
  void* value;
  void* holder[2];
  void* weak_references;
  bool owned : 1;
  bool simple_layout : 1;
  bool holder_constructed : 1;
  bool registered : 1;
  bool has_patients : 1;
};

// Reaches into the tables of one version of pybind11.
struct Registrar {
  const char* internals;  // PYBIND11_INTERNALS_ID
  // `adopt` is called on each instance that pybind11 makes. False if the type is registered
  // already.
  bool (*add)(void* python_type, const Typed* typed,
              void (*adopt)(void* instance, const void* holder));
  // Ends what py::keep_alive has tied to `instance`.
  void (*release_patients)(void* instance);
};

}  // namespace kokkos_jit::abi
