// A user's function as the body of a loop: f(indices..., accumulators..., [final,] arguments...).
#pragma once

#include <kokkos_jit/kernel/reducers.hpp>

namespace kokkos_jit::kernel {

// All of a loop that is fixed when it is compiled.
struct Nest {
  int rank;
  bool left;     // the first index runs fastest
  bool stepped;  // some range has a step
  bool scans;
  bool linear;  // one flat loop, whose index is taken apart
  bool lanes;   // a reduction may keep several partial results on one thread

  KOKKOS_JIT_FUNCTION constexpr int nth_fastest(int n) const { return left ? n : rank - 1 - n; }
};

template <int Rank, class... Done>
struct Indices : Indices<Rank - 1, int64_t, Done...> {};
template <class... Done>
struct Indices<0, Done...> {
  using type = List<Done...>;
};

// `Leading` are the types before the accumulators: indices, or a team.
template <class Callee, bool Scans, class Leading, class Reducers, class Usual, class... Policy>
struct Signature;

template <class Callee, bool Scans, class... Leading, class... Reducer, class Usual,
          class... Policy>
struct Signature<Callee, Scans, List<Leading...>, List<Reducer...>, Usual, Policy...> {
  static constexpr int reducers = sizeof...(Reducer);
  using Declared = Matched<Callee, sizeof...(Leading) + reducers + Scans, Policy...>;
  using Final = std::conditional_t<Scans, List<bool>, List<>>;

  template <class... Actual>
  static List<typename Actual::type&...> passed(List<Actual...> policies);

  using Arguments = decltype(Final() + passed(Declared()));
  using Accumulators = Deduction<Callee, List<Leading...>, Arguments, reducers>;
  using Partial = decltype(Accumulators::template partial<Usual, ComplexTypes>(List<Reducer...>(),
                                                                               UpTo<reducers>()));
  static constexpr bool guessed_integer =
      Accumulators::template guesses_integer<Usual>(List<Reducer...>(), UpTo<reducers>());

  // Only for checking the arguments. nvcc and its host compiler disagree on what braces allow, and
  // a device kernel must have one type in both.
  using Checks =
      typename Checked<Callee,
                       decltype(List<Leading...>() + typename Partial::References() + Final()),
                       Declared>::type;
  using AfterIndices = decltype(typename Partial::References() + Arguments());

  // The runtime reads in the compiler's warnings whether the function adds fractions to a guessed
  // integer. nvcc gives none for device code, so the host compiler has to see the call too.
  static void show_to_host_compiler() {
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)
    if constexpr (guessed_integer)
      (void)address_of_call(decltype(List<Leading...>() + AfterIndices())());
#endif
  }

 private:
  template <class... Type>
  static void call_on_host(Type... values) {
    Callee::kj_invoke(values...);
  }
  template <class... Type>
  static auto address_of_call(List<Type...> /*types*/) {
    return &call_on_host<Type...>;
  }
};

template <class Callee, Nest Shape, class Partial>
struct Body {
  static constexpr Nest nest = Shape;
  using Result = Partial;

  // The part of a launch that turns counts into indices.
  struct Steps {
    explicit Steps(const abi::Launch& launch) {
      for (int k = 0; k < (Shape.stepped ? Shape.rank : 0); ++k) {
        origin[k] = launch.origin[k];
        step[k] = launch.step[k];
      }
    }

    int64_t origin[Shape.stepped ? Shape.rank : 1];
    int64_t step[Shape.stepped ? Shape.rank : 1];
  };

  template <int... Axis, class... Argument>
  KOKKOS_JIT_FUNCTION static void call(Ints<Axis...> /*axes*/, const Steps& steps,
                                       const int64_t* at, Partial& partial, bool final,
                                       Argument&... arguments) {
    partial.spread([&](auto&... accumulators) __attribute__((always_inline)) {
      if constexpr (Shape.scans) {
        Callee::kj_invoke(index<Axis>(steps, at)..., accumulators..., final, arguments...);
      } else {
        Callee::kj_invoke(index<Axis>(steps, at)..., accumulators..., arguments...);
      }
    });
  }

 private:
  template <int Axis>
  KOKKOS_JIT_FUNCTION static int64_t index(const Steps& steps, const int64_t* at) {
    if constexpr (Shape.stepped) return steps.origin[Axis] + (steps.step[Axis] * at[Axis]);
    return at[Axis];
  }
};

// Refuses a range whose ends do not fit in the parameter that takes this axis's index.
template <int Axis, int Rank, class Callee, class AfterIndices>
void check_index(const abi::Launch& launch, bool stepped) {
  using After = decltype(typename Indices<Rank - 1 - Axis>::type() + AfterIndices());
  using Type =
      typename Parameter<Callee, typename Indices<Axis>::type, After>::template Narrower<int64_t>;
  if constexpr (!std::is_void_v<Type>) {
    const int64_t ends[] = {launch.box.begin[Axis], launch.box.end[Axis] - 1};
    for (const int64_t at : ends) {
      const int64_t index = stepped ? launch.origin[Axis] + (launch.step[Axis] * at) : at;
      if (ends[0] <= ends[1] && !fits_in<Type>(index)) {
        throw abi::Fault{
            abi::Fault::Kind::scalar_range, -1, {{dtype_of<Type>()}}, nullptr, Axis, index};
      }
    }
  }
}

// The entry of a loop's shim. `Runner` is HostLoop or CudaLoop.
template <template <class, class, class> class Runner, class Callee, Nest Shape, class Reducers,
          class Usual, class... Policy>
struct Loop {
  using Call = Signature<Callee, Shape.scans, typename Indices<Shape.rank>::type, Reducers, Usual,
                         Policy...>;
  using Run = Runner<Body<Callee, Shape, typename Call::Partial>, typename Call::Declared,
                     UpTo<sizeof...(Policy)>>;

  template <int... Axis>
  static void check_indices(const abi::Launch& launch, Ints<Axis...> /*axes*/) {
    (check_index<Axis, Shape.rank, Callee, typename Call::AfterIndices>(launch, Shape.stepped),
     ...);
  }

  static void prepare(const abi::Launch* launch) {
    Call::show_to_host_compiler();
    try {
      check_indices(*launch, UpTo<Shape.rank>());
    } catch (...) {
      return launch->caught(launch->context);
    }
    if (const auto rest = preparer(typename Call::Checks())) rest(launch);
  }

  static constexpr abi::Kernel entry =
      Call::Partial::describe({prepare, Run::run, Run::lanes, Call::guessed_integer});
};

}  // namespace kokkos_jit::kernel
