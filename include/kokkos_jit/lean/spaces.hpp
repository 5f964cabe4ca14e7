// The names that spell a View's type.
#pragma once

#include <type_traits>

namespace Kokkos {

struct LayoutRight {};
struct LayoutLeft {};
struct LayoutStride {};
struct AnonymousSpace;

// Atomic is left out: its elements are not plain references.
enum MemoryTraitsFlags : unsigned { Unmanaged = 1, RandomAccess = 2, Restrict = 8, Aligned = 16 };

template <unsigned Flags>
  requires((Flags & 4) == 0)
struct MemoryTraits {
  using memory_traits = MemoryTraits;
  static constexpr bool is_random_access = (Flags & RandomAccess) != 0;
  static constexpr bool is_atomic = false;
  static constexpr bool is_restrict = (Flags & Restrict) != 0;
  static constexpr bool is_aligned = (Flags & Aligned) != 0;
};
using MemoryUnmanaged = MemoryTraits<Unmanaged>;

template <class Memory, class Layout>
struct LeanSpace {
  using memory_space = Memory;
  using preferred_layout = Layout;
};

struct HostSpace : LeanSpace<HostSpace, LayoutRight> {};
#ifdef KOKKOS_ENABLE_SERIAL
struct Serial : LeanSpace<HostSpace, LayoutRight> {};
#endif
#ifdef KOKKOS_ENABLE_OPENMP
struct OpenMP : LeanSpace<HostSpace, LayoutRight> {};
using DefaultHostExecutionSpace = OpenMP;
#elif defined(KOKKOS_ENABLE_THREADS)
struct Threads : LeanSpace<HostSpace, LayoutRight> {};
using DefaultHostExecutionSpace = Threads;
#else
using DefaultHostExecutionSpace = Serial;
#endif

#ifdef KOKKOS_ENABLE_CUDA
struct CudaSpace : LeanSpace<CudaSpace, LayoutLeft> {};
struct CudaUVMSpace : LeanSpace<CudaUVMSpace, LayoutLeft> {};
struct CudaHostPinnedSpace : LeanSpace<CudaHostPinnedSpace, LayoutRight> {};
struct Cuda : LeanSpace<CudaSpace, LayoutLeft> {};
using DefaultExecutionSpace = Cuda;
#else
using DefaultExecutionSpace = DefaultHostExecutionSpace;
#endif

}  // namespace Kokkos
