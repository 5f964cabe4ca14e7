// A user's function as a type, and what can be found out about its parameters without clang.
#pragma once

#include <kokkos_jit/kernel/arguments.hpp>

// Clang then inlines the calls that stand in the function itself. GCC would go on to every depth.
#ifdef __clang__
#define KOKKOS_JIT_INLINE_CALLS __attribute__((__flatten__))
#else
#define KOKKOS_JIT_INLINE_CALLS
#endif

// `kj_address` has the function's own type unless it is an overload set or a template. `kj_call`
// only tells whether a call is valid, and `kj_braced` the same with one argument in braces.
// `kj_invoke` makes the call, unconstrained, so that an error points to the user's declaration.
//
// This is expanded after the user's source. Its words are therefore reserved, start with kj_, or
// are keywords that runtime/kernel/generate.cpp undefines.
#define KOKKOS_JIT_CALLEE(kj_where, ...)                                                          \
  struct kj_callee {                                                                              \
    template <class... kj_Types>                                                                  \
    kj_where static auto kj_call(kj_Types&&... kj_values)                                         \
        -> decltype(__VA_ARGS__(static_cast<kj_Types&&>(kj_values)...));                          \
    template <class... kj_Before, class kj_Type, class... kj_After>                               \
    kj_where static auto kj_braced(kj_List<kj_Before...>, kj_List<kj_Type>, kj_List<kj_After...>) \
        -> decltype(__VA_ARGS__(kj_value<kj_Before>()..., {kj_value<kj_Type>()},                  \
                                kj_value<kj_After>()...));                                        \
    template <class... kj_Types>                                                                  \
    KOKKOS_JIT_INLINE_CALLS kj_where static inline decltype(auto) kj_invoke(                      \
        kj_Types&&... kj_values) {                                                                \
      return __VA_ARGS__(static_cast<kj_Types&&>(kj_values)...);                                  \
    }                                                                                             \
    template <class kj_Type>                                                                      \
    static auto kj_address(kj_Type kj_zero) -> decltype(kj_identity(kj_zero, __VA_ARGS__));       \
    static void kj_address(...);                                                                  \
  }

template <class... Types>
using kj_List = kokkos_jit::kernel::List<Types...>;

template <class Type>
KOKKOS_FUNCTION Type&& kj_value();

// A template, so that naming an overload set fails softly.
template <class Zero, class Function>
Function kj_identity(Zero zero, Function function);

namespace kokkos_jit::kernel {

template <class... First, class... Second>
List<First..., Second...> operator+(List<First...> first, List<Second...> second);

// The one between `Before` and `After`, which are the types of the other arguments.
template <class Callee, class Before, class After>
struct Parameter;

template <class Callee, class... Before, class... After>
struct Parameter<Callee, List<Before...>, List<After...>> {
  template <class Type>
  using Result =
      decltype(Callee::kj_call(kj_value<Before>()..., kj_value<Type&>(), kj_value<After>()...));
  template <class Type>
  using BracedResult =
      decltype(Callee::kj_braced(List<Before...>(), List<Type>(), List<After...>()));
  template <class Type>
  static constexpr bool takes = requires { typename Result<Type>; };
  template <class Type>
  static constexpr bool holds = requires { typename BracedResult<Type>; };

  struct NoNumber {};

  template <class Given, class First, class... Rest>
  static auto widest_held() {
    if constexpr (!holds<First>) {
      return widest_held<Given, Rest...>();
    } else if constexpr (!std::is_same_v<Result<Given>, BracedResult<First>>) {
      return std::type_identity<void>();
    } else {
      // Without the braces, the call may go to an overload that deduces this parameter.
      return std::type_identity<std::conditional_t<takes<NoNumber>, void, First>>();
    }
  }

  template <class Given>
  static auto find() {
    if constexpr (requires { requires holds<bool> && !holds<Given> && takes<Given>; }) {
      return widest_held<Given, int64_t, uint64_t, int32_t, uint32_t, int16_t, uint16_t, int8_t,
                         uint8_t, bool>();
    } else {
      return std::type_identity<void>();
    }
  }

  // Its type, if that is an integer type that cannot hold every `Given`; otherwise void. Braces
  // around an argument forbid narrowing and deduce nothing, so trying types in them finds it.
  template <class Given>
  using Narrower = typename decltype(find<Given>())::type;
};

// `Policies` with each number checked against its parameter. `Before` precede them in the call.
template <class Callee, class Before, class Policies>
struct Checked {
  using type = List<>;
};

template <class Callee, class... Before, class First, class... Rest>
struct Checked<Callee, List<Before...>, List<First, Rest...>> {
  template <class Given>
  static auto check(List<Number<Given>> /*policy*/)
      -> List<As<typename Parameter<Callee, List<Before...>,
                                    List<typename Rest::type&...>>::template Narrower<Given>,
                 First>>;
  static List<First> check(...);

  using type = decltype(check(List<First>()) +
                        typename Checked<Callee, List<Before..., typename First::type&>,
                                         List<Rest...>>::type());
};

}  // namespace kokkos_jit::kernel
