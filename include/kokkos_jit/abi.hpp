// The boundary between the runtime and separately compiled code: plain structs of fixed-width
// fields and functions that never throw. No type of the C++ library, Kokkos or Python crosses it,
// so the two sides may come from different compilers.
#pragma once

#include <stddef.h>  // NOLINT(modernize-deprecated-headers): every shim pays for what this includes
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

// Defines the one symbol that the runtime looks up in a shim.
#define KOKKOS_JIT_ENTRY(Type) \
  extern "C" __attribute__((visibility("default"))) const Type kokkos_jit_entry

#ifdef __CUDACC__
#define KOKKOS_JIT_FUNCTION __host__ __device__ __forceinline__
#else
#define KOKKOS_JIT_FUNCTION __attribute__((always_inline)) inline
#endif

namespace kokkos_jit {

// The values of these four are also those of the Python enums.
enum class DType : uint8_t {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  complex64,
  complex128,
  boolean,
  float16,
  bfloat16,
};

enum class Space : uint8_t {
  host,
  cuda,
  cuda_managed,
  cuda_pinned,
  high_bandwidth,
  hip,
  hip_pinned,
  hip_managed,
  openmp_target,
  sycl_shared,
  sycl_device,
};

enum class Layout : uint8_t { right, left, stride };
enum class Trait : uint8_t { managed, unmanaged, random_access, atomic, no_alias, aligned };

inline constexpr int max_rank = 8;

namespace abi {

inline constexpr int version = 1;

// All that sets one Kokkos View type apart from another.
struct ViewType {
  DType dtype;
  Space space;
  Layout layout;
  Trait trait;
  uint8_t rank;
  bool dynamic;  // a DynRankView

  bool operator==(const ViewType&) const = default;
};

struct View {
  void* data;  // the element whose indices are all 0
  int64_t extents[max_rank];
  int64_t strides[max_rank];  // in elements; may be zero or negative
  void* record;               // Kokkos's reference count of the memory, borrowed; may be null
  ViewType type;
  Space residence;  // where the memory really is: a wrapped array may be declared elsewhere
  bool read_only;
};
static_assert(sizeof(View) == 152 && offsetof(View, type) == 144, "raise abi::version");

// Dimensions that one flat index runs through, fastest first. Strides count elements.
struct Axes {
  int64_t count;  // the product of the extents
  int64_t rank;
  int64_t extents[max_rank];
  int64_t dst[max_rank];
  int64_t src[max_rank];
};

// A copy or fill as a stack (`outer`) of matrices (`row` by `column`). `row` has a rank of at least
// one and is a single run in the destination: its element i lies at i * row.dst[0].
//
// In a transposition, `column` is likewise a single run in the source. Otherwise `row` has rank one
// and `outer` is empty.
struct Plan {
  void* dst;
  const void* src;      // in a fill, one element in host memory, with every stride 0
  const void* src_end;  // reading anywhere from `src` up to here is harmless
  Axes row;
  Axes column;
  Axes outer;
  bool transposes;
  bool fills;
  bool streams;  // too large for the processor's caches, so bypass them
};
static_assert(sizeof(Plan) == 656, "raise abi::version");

// What a View's shim provides. On the host, `run` does share `part` of `parts` and ignores
// `stream`; on a device it enqueues the whole plan, of under 2^31 elements. It borrows the plan for
// the call, and returns 0 or the device's error code.
struct Mover {
  int32_t (*run)(const Plan* plan, int32_t part, int32_t parts, void* stream);
};

}  // namespace abi
}  // namespace kokkos_jit
