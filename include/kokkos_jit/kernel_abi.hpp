// The boundary between the runtime and a kernel's shim. As in abi.hpp, only plain structs cross it.
#pragma once

#include <kokkos_jit/abi.hpp>

namespace kokkos_jit::abi {

// What a C++ View type demands of an array.
struct Wanted {
  ViewType type;
  bool writes;
  bool any_space;
  int64_t extents[max_rank];  // 0 where any will do
};

// An execution space or random pool. The first shim that needs the Kokkos object makes it.
struct Handle {
  void* object;
  void (*destroy)(void* object);
  void* stream;
  bool has_stream;
  uint64_t seed;
  int64_t states;  // 0 for the back end's choice
};

struct Value {
  enum class Kind : uint8_t { none, scalar, string, view, handle, tuple };

  Kind kind;
  DType dtype;    // of a scalar
  int64_t count;  // the bytes of a string; the members of a tuple, which are the next results
  union {
    alignas(16) unsigned char bytes[16];
    const char* text;  // borrowed, like the next two
    const View* view;
    Handle* handle;
  };
};

// Why a shim cannot go on. Host code throws it; device code stores it at Launch::fault.
struct Fault {
  enum class Kind : int32_t { none, view_mismatch, scalar_range, index_range, limit, aborted };

  Kind kind;
  int32_t argument;
  Wanted wanted;     // view_mismatch; scalar_range uses only the dtype
  const void* data;  // index_range, with the next two
  int64_t axis;
  int64_t index;
  char message[400];  // limit, aborted
};

// Part of an index space, in the policy's order of dimensions.
struct Box {
  int64_t begin[max_rank];
  int64_t end[max_rank];
};

struct Teams {
  int64_t size;  // 0 for Kokkos::AUTO
  int64_t vector_length;
  int64_t team_scratch[2];
  int64_t thread_scratch[2];
};

// The most bytes that the reducers of one launch accumulate in.
inline constexpr int partial_bytes = 256;
// The most blocks that a device reduction or scan has, each with a partial result.
inline constexpr int max_blocks = 2048;

// The most partial results that a host reduction keeps on one thread.
inline constexpr int max_lanes = 16;

// Where they wait while a tile is run in several calls, so that the cuts change no rounding.
struct Lanes {
  bool resumes;  // an earlier call has left them here
  bool pauses;   // a later call takes them up
  alignas(64) unsigned char bytes[max_lanes * partial_bytes];
};

// What one host thread has to do of a league of teams.
struct Share {
  int64_t count;
  void (*run)(const void* state, int64_t begin, int64_t end);  // never throws
  const void* state;
  int32_t threads;     // that each have a share and run at once; 0 if that is not known
  const Fault* fault;  // the latest that this thread has thrown, or one of kind `none`
};

struct Launch {
  const Value* arguments;
  const char* name;
  Box box;
  // A range with a step runs over 0, 1, 2..., and its index is origin + step * that.
  int64_t origin[max_rank];
  int64_t step[max_rank];
  Teams teams;
  Handle* space;

  // On a device. A block has `threads` along the three fastest dimensions, and each thread takes
  // `coarsening` iterations.
  void* stream;
  int32_t threads[3];
  int32_t coarsening;
  void* partials;  // device memory: max_blocks partial results, then a counter that is 0
  Fault* fault;    // memory that host and device share, as `partial` is there

  // None throws. `caught` is called from inside a catch block, on any thread.
  void* context;
  void (*emit)(void* context, const Value* result);
  void (*caught)(void* context);
  // Runs it piece by piece, until it is done or the launch has failed or been interrupted.
  void (*run_share)(void* context, const Share* share);
  // Inside `run_share`: does not return if the launch has stopped, but ends the share.
  void (*leave_if_stopped)(void* context);
};

struct Kernel {
  // On the calling thread, before anything else; null if there is nothing to check or make.
  void (*prepare)(const Launch* launch);
  // A host loop covers `box` on this thread and adds to `partial`; `final` is a scan's. Anything
  // else runs the whole launch, and has no `lanes`. Returns 0 or the device's error code.
  int32_t (*run)(const Launch* launch, const Box* box, void* partial, bool final, Lanes* lanes);
  // A row that is run in several calls must be cut at multiples of this.
  int32_t lanes;
  // An `auto&` accumulator has become an integer.
  bool guessed_integer;
  // Null without reducers. `report` emits one result for each.
  void (*identity)(void* partial);
  void (*join)(void* into, const void* from);
  void (*report)(const Launch* launch, const void* partial);
};

// Numbers that a shim may be compiled to take for granted. The runtime checks them at each launch.
namespace fact {
inline constexpr int64_t unknown = INT64_MIN;
inline constexpr int disjoint = 0;  // 1 if no two array arguments overlap
inline constexpr int narrow = 1;    // 1 if every index and offset fits in 32 bits
inline constexpr int checked = 2;   // 1 if View accesses are to be checked
inline constexpr int begin = 3;     // one for each dimension, like the next
inline constexpr int end = begin + max_rank;
// A View's extents and then its strides, or an integer's value.
KOKKOS_JIT_FUNCTION constexpr int argument(int position) {
  return end + max_rank + (2 * max_rank * position);
}
}  // namespace fact

// Users' modules share this one. Shims are compiled anew whenever a header changes.
static_assert(sizeof(Wanted) == 72, "raise abi::version");

}  // namespace kokkos_jit::abi
