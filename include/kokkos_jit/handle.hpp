// The Kokkos object behind an execution space or random pool of Python's.
#pragma once

#include <kokkos_jit/compat.hpp>
#include <kokkos_jit/kernel_abi.hpp>

namespace kokkos_jit {

template <class Object>
Object* make_object(const abi::Handle& handle) {
  if constexpr (requires { typename Object::generator_type; }) {
    return handle.states == 0
               ? new Object(handle.seed)
               : compat::new_pool<Object>(handle.seed, static_cast<int>(handle.states));
  } else {
    if constexpr (requires(Object space) { space.cuda_stream(); }) {
      using Stream = decltype(std::declval<Object>().cuda_stream());
      if (handle.has_stream) return new Object(static_cast<Stream>(handle.stream));
    }
    return new Object;
  }
}

// Made at the first call, which must not race with another.
template <class Object>
Object& object_of(abi::Handle& handle) {
  if (handle.object == nullptr) {
    handle.object = make_object<Object>(handle);
    handle.destroy = [](void* object) { delete static_cast<Object*>(object); };
  }
  return *static_cast<Object*>(handle.object);
}

}  // namespace kokkos_jit
