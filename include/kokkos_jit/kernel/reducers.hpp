// What a reduction or scan accumulates in, and how partial results combine.
#pragma once

#include <kokkos_jit/kernel/callee.hpp>

namespace kokkos_jit::kernel {

// Infinity and not the largest number, so that the maximum of infinities is right.
template <class Type, bool Highest>
inline constexpr Type extreme = std::numeric_limits<Type>::has_infinity
                                    ? (Highest ? 1 : -1) * std::numeric_limits<Type>::infinity()
                                : Highest ? std::numeric_limits<Type>::max()
                                          : std::numeric_limits<Type>::lowest();

struct Sum {
  template <class Type>
  KOKKOS_JIT_FUNCTION static void start(Type& value) {
    value = Type();
  }
  template <class Type>
  KOKKOS_JIT_FUNCTION static void join(Type& into, const Type& from) {
    into += from;
  }
};

struct Prod {
  template <class Type>
  KOKKOS_JIT_FUNCTION static void start(Type& value) {
    value = Type(1);
  }
  template <class Type>
  KOKKOS_JIT_FUNCTION static void join(Type& into, const Type& from) {
    into *= from;
  }
};

template <bool Least>
struct Extreme {
  template <class Type>
  KOKKOS_JIT_FUNCTION static void start(Type& value) {
    value = extreme<Type, Least>;
  }
  // A NaN that a thread has kept is kept here too.
  template <class Type>
  KOKKOS_JIT_FUNCTION static void join(Type& into, const Type& from) {
    if ((Least ? from < into : into < from) || from != from)
      into = from;  // NOLINT(misc-redundant-expression)
  }
};

template <bool Least>
struct Located {
  static constexpr bool located = true;

  template <class Type>
  KOKKOS_JIT_FUNCTION static void start(Type& value) {
    Extreme<Least>::start(value.val);
    value.loc = extreme<decltype(value.loc), true>;
  }
  // Ties go to the first place, whatever the number of threads.
  template <class Type>
  KOKKOS_JIT_FUNCTION static void join(Type& into, const Type& from) {
    const bool better = Least ? from.val < into.val : into.val < from.val;
    if (better || (from.val == into.val && from.loc < into.loc)) into = from;
  }
};

using Min = Extreme<true>;
using Max = Extreme<false>;
using MinLoc = Located<true>;
using MaxLoc = Located<false>;

template <class Reducer>
concept Locates = Reducer::located;

template <int Position, class Reducer, class Type>
struct Slot {
  Type value;

  KOKKOS_JIT_FUNCTION void start() { Reducer::start(value); }
  KOKKOS_JIT_FUNCTION void join(const Slot& other) { Reducer::join(value, other.value); }
  void report(const abi::Launch& launch) const {
    if constexpr (Locates<Reducer>) {
      emit_tuple(launch, 2);
      emit(launch, value.val);
      emit(launch, value.loc);
    } else {
      emit(launch, value);
    }
  }
};

// One accumulator for each reducer.
template <class... Slots>
struct Partial : Slots... {
  static constexpr int count = sizeof...(Slots);
  static constexpr bool rounds = (!std::is_integral_v<decltype(Slots::value)> || ...);
  using References = List<decltype(Slots::value)&...>;

  KOKKOS_JIT_FUNCTION void start() { (Slots::start(), ...); }
  KOKKOS_JIT_FUNCTION void join(const Partial& other) { (Slots::join(other), ...); }
  // Calls `function` with every accumulator.
  template <class Function>
  KOKKOS_JIT_FUNCTION void spread(const Function& function) {
    function(Slots::value...);
  }

  static constexpr abi::Kernel describe(abi::Kernel kernel) {
    static_assert(sizeof(Partial) <= abi::partial_bytes);
    if constexpr (count > 0) {
      kernel.identity = [](void* self) { static_cast<Partial*>(self)->start(); };
      kernel.join = [](void* into, const void* from) {
        static_cast<Partial*>(into)->join(*static_cast<const Partial*>(from));
      };
      kernel.report = [](const abi::Launch* launch, const void* self) {
        if (count > 1) emit_tuple(*launch, count);
        (static_cast<const Partial*>(self)->Slots::report(*launch), ...);
      };
    }
    return kernel;
  }
};

// An accumulator has the type that the function declares for it. That is found by trying types in
// turn, which works for templates too; `auto&` takes the first, which the runtime chose.
template <class Callee, class Before, class After, int Count>
struct Deduction;

template <class Callee, class... Before, class... After, int Count>
struct Deduction<Callee, List<Before...>, List<After...>, Count> {
  struct Anything {
    template <class Type>
    operator Type&() const;  // NOLINT(google-explicit-constructor)
  };

  template <int Position, class Reference, int... Each>
  static constexpr bool takes(Ints<Each...> /*each*/) {
    return requires {
      Callee::kj_call(std::declval<Before>()...,
                      std::declval<std::conditional_t<Each == Position, Reference, Anything&>>()...,
                      std::declval<After>()...);
    };
  }

  template <int Position, class First, class... Rest>
  static auto first_taken(List<First, Rest...> /*candidates*/) {
    if constexpr (takes<Position, First&>(UpTo<Count>()) || sizeof...(Rest) == 0) {
      static_assert(!takes<Position, First&&>(UpTo<Count>()),
                    "an accumulator must be a reference that is not const");
      return std::type_identity<First>();
    } else {
      return first_taken<Position>(List<Rest...>());
    }
  }

  template <class... Value>
  using Places =
      List<Kokkos::ValLocScalar<Value, int64_t>..., Kokkos::ValLocScalar<Value, int>...,
           Kokkos::ValLocScalar<Value, size_t>..., Kokkos::ValLocScalar<Value, long long>...>;

  // If nothing fits, the last try is the first again, for a plain error.
  template <class Reducer, class Usual, class... Extra>
  static auto candidates(List<Extra...> /*extra*/) {
    if constexpr (Locates<Reducer>) {
      return Places<Usual, double, float, int64_t, int, long long, uint64_t, unsigned>();
    } else {
      return List<Usual, double, float, int64_t, int, long long, uint64_t, unsigned,
                  unsigned long long, int16_t, uint16_t, int8_t, uint8_t, bool, Extra..., Usual>();
    }
  }

  template <class Reducer, class Value>
  using Holding = std::conditional_t<Locates<Reducer>, Kokkos::ValLocScalar<Value, int64_t>, Value>;

  // Whether some accumulator is an integer only because `Usual` is.
  template <class Usual, class... Reducer, int... Position>
  static constexpr bool guesses_integer(List<Reducer...> /*reducers*/,
                                        Ints<Position...> /*positions*/) {
    if constexpr (std::is_integral_v<Usual>) {
      return ((takes<Position, Holding<Reducer, Usual>&>(UpTo<Count>()) &&
               takes<Position, Holding<Reducer, double>&>(UpTo<Count>())) ||
              ...);
    } else {
      return false;
    }
  }

  template <class Usual, class Extra, class... Reducer, int... Position>
  static auto partial(List<Reducer...> /*reducers*/, Ints<Position...> /*positions*/) -> Partial<
      Slot<Position, Reducer,
           typename decltype(first_taken<Position>(candidates<Reducer, Usual>(Extra())))::type>...>;
};

}  // namespace kokkos_jit::kernel
