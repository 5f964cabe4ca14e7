// A loop nest over one box, on one thread. The runtime does the tiling and owns the threads.
#pragma once

#include <kokkos_jit/kernel/body.hpp>

namespace kokkos_jit::kernel {

template <class Body, class Policies, class Positions>
struct HostLoop;

template <class Body, class... Policy, int... Position>
struct HostLoop<Body, List<Policy...>, Ints<Position...>> {
  // Independent partial results let a sum use vector registers without leave to reassociate. For
  // integers the compiler needs no leave.
  static constexpr int lanes =
      Body::nest.lanes && !Body::nest.scans && Body::Result::rounds ? abi::max_lanes : 1;

  static int32_t run(const abi::Launch* launch, const abi::Box* box, void* partial, bool final,
                     abi::Lanes* carried) {
    try {
      const abi::Value* values = launch->arguments;
      (holds(abi::fact::disjoint) ? without_aliasing : with_aliasing)(
          *launch, *box, static_cast<Partial*>(partial), final, *carried,
          Policy::pointer(values[Position])...);
    } catch (...) {
      launch->caught(launch->context);
    }
    return 0;
  }

 private:
  using Partial = typename Body::Result;
  static constexpr Nest nest = Body::nest;

  struct State {
    typename Body::Steps steps;
    int64_t begin[nest.rank];
    int64_t end[nest.rank];
    int64_t at[nest.rank];
    bool final;
  };

  [[gnu::noinline]] static void without_aliasing(const abi::Launch& launch, const abi::Box& box,
                                                 Partial* result, bool final, abi::Lanes& carried,
                                                 typename Policy::Pointee* __restrict... data) {
    with_aliasing(launch, box, result, final, carried, data...);
  }

  KOKKOS_JIT_FUNCTION static void with_aliasing(const abi::Launch& launch, const abi::Box& box,
                                                Partial* result, bool final, abi::Lanes& carried,
                                                typename Policy::Pointee*... data) {
    cover(state_of(launch, box, final, UpTo<nest.rank>()), result, carried,
          Policy::template use<Position>(Policy::store(launch.arguments[Position], nullptr),
                                         data)...);
  }

  template <int... Axis>
  KOKKOS_JIT_FUNCTION static State state_of(const abi::Launch& launch, const abi::Box& box,
                                            bool final, Ints<Axis...> /*axes*/) {
    return {typename Body::Steps(launch),
            {known<abi::fact::begin + Axis>(box.begin[Axis])...},
            {known<abi::fact::end + Axis>(box.end[Axis])...},
            {},
            final};
  }

  template <class... Argument>
  KOKKOS_JIT_FUNCTION static void cover(State state, Partial* result, abi::Lanes& carried,
                                        Argument... arguments) {
    Partial partial;
    Partial spare[lanes];
    if constexpr (Partial::count > 0) partial = *result;
    if constexpr (lanes > 1) {
      for (Partial& lane : spare) lane.start();
      if (carried.resumes) __builtin_memcpy(static_cast<void*>(spare), carried.bytes, sizeof spare);
    }
    if constexpr (nest.linear) {
      flat(state, partial, arguments...);
    } else if (holds(abi::fact::narrow)) {
      // With 32-bit counters, a body's `int` index is known not to wrap, so its loops vectorise.
      level<int32_t, nest.rank - 1>(state, partial, spare, arguments...);
    } else {
      level<int64_t, nest.rank - 1>(state, partial, spare, arguments...);
    }
    if constexpr (lanes > 1) {
      if (carried.pauses) {
        __builtin_memcpy(carried.bytes, spare, sizeof spare);
      } else {
        for (const Partial& lane : spare) partial.join(lane);
      }
    }
    if constexpr (Partial::count > 0) *result = partial;
  }

  template <class Index, int Depth, class... Argument>
  KOKKOS_JIT_FUNCTION static void level(State& state, Partial& partial, Partial* spare,
                                        Argument&... arguments) {
    constexpr int axis = nest.nth_fastest(Depth);
    auto i = static_cast<Index>(state.begin[axis]);
    const auto end = static_cast<Index>(state.end[axis]);
    if constexpr (Depth == 0 && lanes > 1) {
#ifdef __clang__
// The lanes are the vector. A second one across them would have to gather every element.
#pragma clang loop vectorize(disable)
#endif
      for (; end - i >= lanes; i += lanes) {
        for (int lane = 0; lane < lanes; ++lane) {
          state.at[axis] = i + lane;
          Body::call(UpTo<nest.rank>(), state.steps, state.at, spare[lane], false, arguments...);
        }
      }
    }
    for (; i < end; ++i) {
      state.at[axis] = i;
      if constexpr (Depth > 0) {
        level<Index, Depth - 1>(state, partial, spare, arguments...);
      } else {
        Body::call(UpTo<nest.rank>(), state.steps, state.at, partial, state.final, arguments...);
      }
    }
  }

  template <class... Argument>
  KOKKOS_JIT_FUNCTION static void flat(State& state, Partial& partial, Argument&... arguments) {
    uint64_t count = 1;
    for (int k = 0; k < nest.rank; ++k) count *= state.end[k] - state.begin[k];
    for (uint64_t number = 0; number < count; ++number) {
      uint64_t rest = number;
      for (int n = 0; n < nest.rank; ++n) {
        const int axis = nest.nth_fastest(n);
        const uint64_t extent = state.end[axis] - state.begin[axis];
        state.at[axis] = state.begin[axis] + (n + 1 < nest.rank ? rest % extent : rest);
        rest /= extent;
      }
      Body::call(UpTo<nest.rank>(), state.steps, state.at, partial, state.final, arguments...);
    }
  }
};

}  // namespace kokkos_jit::kernel
