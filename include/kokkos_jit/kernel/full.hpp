// The prelude of a kernel that is compiled against Kokkos itself.
#pragma once

#include <kokkos_jit/view.hpp>

// These add what the lean headers have and this version of Kokkos lacks.
#define KOKKOS_JIT_PROVIDED KOKKOS_VERSION
#include <kokkos_jit/lean/atomic.hpp>
#include <kokkos_jit/lean/math.hpp>

namespace kokkos_jit::kernel {
template <class...>
struct List;
using ComplexTypes = List<Kokkos::complex<double>, Kokkos::complex<float>>;
}  // namespace kokkos_jit::kernel

#include <kokkos_jit/kernel/call.hpp>
#include <kokkos_jit/kernel/failure.hpp>
#include <kokkos_jit/kernel/host_loop.hpp>
#include <kokkos_jit/kernel/team_loop.hpp>
#if defined(__CUDACC__) && defined(KOKKOS_JIT_FACTS)
#include <kokkos_jit/kernel/cuda_loop.cuh>
#endif

namespace kokkos_jit::kernel {

template <class View>
KOKKOS_JIT_FUNCTION View make_view(abi::Fault* /*fault*/, typename View::value_type* data, int rank,
                                   const int64_t* extents, const int64_t* strides) {
  return view_over<View>(data, rank, extents, strides);
}

template <class View>
View shared_view(const abi::View& given) {
  return to_kokkos<View>(given);
}

template <class View>
void emit_view(const abi::Launch& launch, const View& view) {
  const abi::View described = describe(view);
  abi::Value value = {abi::Value::Kind::view};
  value.view = &described;
  launch.emit(launch.context, &value);
}

static inline void before_device_launch() { compat::prepare_device_atomics(); }

// An execution space or a random pool.
template <class Object>
struct Handled : Plain {
  using type = Object;
  using Stored = Object;
  static constexpr bool prepares = true;

  static Object& object(const abi::Value& value) { return object_of<Object>(*value.handle); }
  static void prepare(const abi::Value& value, int /*position*/) { object(value); }
  static Stored store(const abi::Value& value, abi::Fault* /*fault*/) {
    return compat::untracked_copy(object(value));
  }
  template <int Position>
  KOKKOS_JIT_FUNCTION static Object use(const Stored& stored, char* /*pointer*/) {
    return stored;
  }
};

}  // namespace kokkos_jit::kernel
