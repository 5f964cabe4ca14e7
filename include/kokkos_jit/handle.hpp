// The Kokkos object behind an execution space or random pool of Python's.
#pragma once

#include <algorithm>
#include <kokkos_jit/compat.hpp>
#include <kokkos_jit/kernel_abi.hpp>

namespace kokkos_jit {

// Kokkos indexes a pool's states, unchecked, by the host thread or by the thread within its block.
template <class Space>
int least_states() {
  constexpr int largest_block = 1024;
  if constexpr (requires(Space space) { space.cuda_stream(); }) {
    return largest_block;
  } else {
    return Space().concurrency();
  }
}

template <class Object>
Object* make_object(const abi::Handle& handle) {
  if constexpr (requires { typename Object::generator_type; }) {
    if (handle.states == 0) return new Object(handle.seed);
    const int least = least_states<typename Object::device_type::execution_space>();
    return compat::new_pool<Object>(handle.seed, std::max(static_cast<int>(handle.states), least));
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
