// From the runtime's Values to a function's parameters.
//
// Each argument has a policy type. `store` turns the Value into plain data that can go to a device,
// and `use`, inside the loop, turns that into what the function gets, with the facts applied. A
// View's pointer travels apart, so that it can be declared not to alias.
#pragma once

#include <kokkos_jit/accepts.hpp>
#include <kokkos_jit/kernel/facts.hpp>
#include <kokkos_jit/wanted.hpp>
#include <limits>
#include <utility>

namespace kokkos_jit::kernel {

template <class... Types>
struct List {};

template <int... Numbers>
using Ints = std::integer_sequence<int, Numbers...>;
template <int Count>
using UpTo = std::make_integer_sequence<int, Count>;

// Each prelude defines this for its own kind of View.
template <class View>
KOKKOS_JIT_FUNCTION View make_view(abi::Fault* fault, typename View::value_type* data, int rank,
                                   const int64_t* extents, const int64_t* strides);

struct Plain {
  using Pointee = char;
  static constexpr bool prepares = false;

  static void prepare(const abi::Value& /*value*/, int /*position*/) {}
  static char* pointer(const abi::Value& /*value*/) { return nullptr; }
};

template <class Type, class Given>
constexpr bool fits_in(Given given) {
  const auto converted = static_cast<Type>(given);
  return static_cast<Given>(converted) == given && (converted < 0) == (given < 0);
}

// A number that arrives as `Given` for a parameter of type `Type`.
template <class Given, class Type = Given>
struct Number : Plain {
  using type = Type;
  using Stored = Type;
  static constexpr bool prepares = std::is_integral_v<Type> && !std::is_same_v<Type, Given>;
  static_assert(!std::is_integral_v<Type> || std::is_integral_v<Given>,
                "an integer parameter would drop this argument's fraction");

  static Given read(const abi::Value& value) {
    Given given;
    __builtin_memcpy(static_cast<void*>(&given), value.bytes, sizeof given);
    return given;
  }

  static void prepare(const abi::Value& value, int position) {
    if constexpr (prepares) {
      if (!fits_in<Type>(read(value))) {
        throw abi::Fault{abi::Fault::Kind::scalar_range, position, {{dtype_of<Type>()}}};
      }
    }
  }

  static Stored store(const abi::Value& value, abi::Fault* /*fault*/) {
    return static_cast<Type>(read(value));
  }

  template <int Position>
  KOKKOS_JIT_FUNCTION static Type use(const Stored& stored, char* /*pointer*/) {
    if constexpr (std::is_integral_v<Type>) {
      return static_cast<Type>(known<abi::fact::argument(Position)>(static_cast<int64_t>(stored)));
    } else {
      return stored;
    }
  }
};

struct Text : Plain {
  using type = const char*;
  using Stored = const char*;

  static Stored store(const abi::Value& value, abi::Fault* /*fault*/) { return value.text; }
  template <int Position>
  KOKKOS_JIT_FUNCTION static type use(Stored stored, char* /*pointer*/) {
    return stored;
  }
};

// A parameter that was skipped by keywords. `Expression::value()` is its default.
template <class Expression>
struct Defaulted : Plain {
  using type = decltype(Expression::value());
  using Stored = type;

  static Stored store(const abi::Value& /*value*/, abi::Fault* /*fault*/) {
    return Expression::value();
  }
  template <int Position>
  KOKKOS_JIT_FUNCTION static type use(const Stored& stored, char* /*pointer*/) {
    return stored;
  }
};

// `Declared` is set where the function chose the type, so that the array may not suit it.
template <class View, bool Declared = false>
struct Array {
  using type = View;
  using Pointee = typename View::value_type;
  static constexpr bool prepares = Declared;
  static constexpr int axes = DynamicView<View> ? max_rank - 1 : wanted_by<View>().type.rank;

  struct Stored {
    int64_t extents[axes + 1];
    int64_t strides[axes + 1];
    abi::Fault* fault;
    int rank;
  };

  static void prepare(const abi::Value& value, int position) {
    if (Declared && !accepts(wanted_by<View>(), *value.view)) {
      throw abi::Fault{abi::Fault::Kind::view_mismatch, position, wanted_by<View>()};
    }
  }

  static Pointee* pointer(const abi::Value& value) {
    return static_cast<Pointee*>(value.view->data);
  }

  static Stored store(const abi::Value& value, abi::Fault* fault) {
    Stored stored;
    __builtin_memcpy(stored.extents, value.view->extents, axes * sizeof(int64_t));
    __builtin_memcpy(stored.strides, value.view->strides, axes * sizeof(int64_t));
    stored.fault = fault;
    stored.rank = value.view->type.rank;
    return stored;
  }

  template <int Position>
  KOKKOS_JIT_FUNCTION static View use(const Stored& stored, Pointee* data) {
    return with_facts<abi::fact::argument(Position)>(stored, data, UpTo<axes>());
  }

 private:
  template <int Slot, int... Axis>
  KOKKOS_JIT_FUNCTION static View with_facts(const Stored& stored, Pointee* data,
                                             Ints<Axis...> /*axes*/) {
    const int64_t extents[] = {known<Slot + Axis>(stored.extents[Axis])..., 0};
    const int64_t strides[] = {known<Slot + max_rank + Axis>(stored.strides[Axis])..., 0};
    return make_view<View>(stored.fault, data, DynamicView<View> ? stored.rank : axes, extents,
                           strides);
  }
};

// The policy for an argument whose parameter is declared as `Parameter`. Numbers and Views are
// checked against it; anything else converts as it would in C++.
template <class Parameter, class Policy>
struct Declare {
  using type = Policy;
};
template <class Parameter, class Given, class Type>
  requires(std::is_integral_v<Parameter> ||
           (std::is_arithmetic_v<Parameter> && std::is_arithmetic_v<Given>))
struct Declare<Parameter, Number<Given, Type>> {
  using type = Number<Given, Parameter>;
};
template <AnyView Parameter, class View, bool Declared>
struct Declare<Parameter, Array<View, Declared>> {
  using type = Array<Parameter, true>;
};

template <class Parameter, class Policy>
using As = typename Declare<std::remove_cvref_t<Parameter>, Policy>::type;

// The type of parameter `Position`; void if there is none, or the function is a template.
template <int Position, class Function>
struct ParameterOf {
  using type = void;
};
template <int Position, class Result, class First, class... Rest, bool Quiet>
struct ParameterOf<Position, Result (*)(First, Rest...) noexcept(Quiet)>
    : std::conditional_t<Position == 0, std::type_identity<First>,
                         ParameterOf<Position - 1, Result (*)(Rest...)>> {};

// `Policies` matched to the callee's parameters from `First` on.
template <class Callee, int First, class... Policy, int... Position>
auto match(List<Policy...> /*policies*/, Ints<Position...> /*positions*/) -> List<
    As<typename ParameterOf<First + Position, decltype(Callee::kj_address(0))>::type, Policy>...>;

template <class Callee, int First, class... Policy>
using Matched = decltype(match<Callee, First>(List<Policy...>(), UpTo<sizeof...(Policy)>()));

template <class... Policy>
void prepare_all(const abi::Launch* launch) {
  try {
    int position = 0;
    ((Policy::prepare(launch->arguments[position], position), ++position), ...);
  } catch (...) {
    launch->caught(launch->context);
  }
}

template <class... Policy>
constexpr auto preparer(List<Policy...> /*policies*/) -> void (*)(const abi::Launch*) {
  if constexpr ((Policy::prepares || ...)) return prepare_all<Policy...>;
  return nullptr;
}

template <Element Type>
void emit(const abi::Launch& launch, const Type& number) {
  abi::Value value = {abi::Value::Kind::scalar, dtype_of<Type>()};
  __builtin_memcpy(value.bytes, &number, sizeof number);
  launch.emit(launch.context, &value);
}

// The next `count` results are its members.
inline void emit_tuple(const abi::Launch& launch, int64_t count) {
  const abi::Value value = {abi::Value::Kind::tuple, {}, count};
  launch.emit(launch.context, &value);
}

}  // namespace kokkos_jit::kernel
