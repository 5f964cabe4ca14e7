// The shim of one exact Kokkos type: a View, an execution space or a random pool.
#pragma once

#include <kokkos_jit/handle.hpp>
#include <kokkos_jit/interop/abi.hpp>
#include <kokkos_jit/view.hpp>
#include <typeinfo>

namespace kokkos_jit::interop {

template <class Type>
constexpr abi::Typed typed() {
  abi::Typed entry = {&typeid(Type), sizeof(Type), alignof(Type), nullptr, nullptr, nullptr};
  if constexpr (AnyView<Type>) {
    entry.make = [](void* source) -> void* {
      return new Type(to_kokkos<Type>(*static_cast<abi::View*>(source)));
    };
    entry.describe = [](const void* object, abi::View* view) {
      *view = describe(*static_cast<const Type*>(object));
    };
    entry.destroy = [](void* object) { delete static_cast<Type*>(object); };
  } else {
    entry.make = [](void* source) -> void* {
      return &object_of<Type>(*static_cast<abi::Handle*>(source));
    };
  }
  return entry;
}

}  // namespace kokkos_jit::interop
