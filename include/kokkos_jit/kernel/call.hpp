// A direct call of a user's function, and its result.
#pragma once

#include <kokkos_jit/kernel/callee.hpp>

namespace kokkos_jit::kernel {

// Whether this shim is a direct call's. It is settled when the shim is loaded.
inline bool is_direct_call = false;

// A function may keep its Views or return them, which takes the full prelude.
template <class View>
void emit_view(const abi::Launch& launch, const View& view);
template <class View>
View shared_view(const abi::View& given);

template <class Policy, int Position>
typename Policy::type owned(const abi::Value& value) {
  if constexpr (AnyView<typename Policy::type>) {
    return shared_view<typename Policy::type>(*value.view);
  } else if constexpr (requires { Policy::object(value); }) {
    return Policy::object(value);
  } else {
    return Policy::template use<Position>(Policy::store(value, nullptr), nullptr);
  }
}

// It is never defined. The runtime finds its name in the compiler's message, with the type.
template <class Result>
struct UnsupportedResult;

template <class Result>
void emit_any(const abi::Launch& launch, const Result& result) {
  if constexpr (Element<Result>) {
    emit(launch, result);
  } else if constexpr (std::is_enum_v<Result>) {
    emit(launch, static_cast<int64_t>(result));
  } else if constexpr (AnyView<Result>) {
    emit_view(launch, result);
  } else if constexpr (std::is_convertible_v<Result, const char*> || requires {
                         result.find("text");
                         result.substr();
                       }) {
    abi::Value value = {abi::Value::Kind::string};
    if constexpr (std::is_class_v<Result>) {
      value.text = result.data();
      value.count = static_cast<int64_t>(result.size());
    } else {
      value.text = result != nullptr ? result : "";
      value.count = static_cast<int64_t>(__builtin_strlen(value.text));
    }
    launch.emit(launch.context, &value);
  } else if constexpr (requires {
                         result.first;
                         result.second;
                       }) {
    emit_tuple(launch, 2);
    emit_any(launch, result.first);
    emit_any(launch, result.second);
  } else if constexpr (requires { result[result.size()]; }) {
    emit_tuple(launch, static_cast<int64_t>(result.size()));
    for (size_t i = 0; i < result.size(); ++i) emit_any(launch, result[i]);
  } else if constexpr (requires { std::tuple_size<Result>::value; }) {
    [&]<int... Member>(Ints<Member...>) {
      emit_tuple(launch, sizeof...(Member));
      (emit_any(launch, get<Member>(result)), ...);
    }(UpTo<std::tuple_size_v<Result>>());
  } else {
    (void)sizeof(UnsupportedResult<Result>);
  }
}

// Python's int is 64 bits wide, which is no better a match for f(int) than for f(double).
template <class Policy>
using AsInt = As<std::conditional_t<std::is_same_v<Policy, Number<int64_t>>, int, void>, Policy>;

template <class Callee, class... Given>
struct Call {
  template <class... Policy>
  static constexpr bool takes(List<Policy...> /*policies*/) {
    return requires(typename Policy::type... arguments) { Callee::kj_call(arguments...); };
  }

  template <class... Policy, int... Position>
  static void invoke(const abi::Launch& launch, List<Policy...> /*policies*/,
                     Ints<Position...> /*positions*/) {
    [&](auto... arguments) {
      if constexpr (std::is_void_v<decltype(Callee::kj_invoke(arguments...))>) {
        Callee::kj_invoke(arguments...);
      } else {
        emit_any(launch, Callee::kj_invoke(arguments...));
      }
    }(owned<Policy, Position>(launch.arguments[Position])...);
  }

  static auto choose() {
    using Declared = Matched<Callee, 0, Given...>;
    if constexpr (takes(Declared())) {
      return typename Checked<Callee, List<>, Declared>::type();
    } else {
      return std::conditional_t<takes(List<AsInt<Given>...>()), List<AsInt<Given>...>, Declared>();
    }
  }

  static int32_t run(const abi::Launch* launch, const abi::Box* /*box*/, void* /*partial*/,
                     bool /*final*/, abi::Lanes* /*lanes*/) {
    (void)announced;
    try {
      invoke(*launch, decltype(choose())(), UpTo<sizeof...(Given)>());
    } catch (...) {
      launch->caught(launch->context);
    }
    return 0;
  }

  static inline const bool announced = (is_direct_call = true);
  static constexpr abi::Kernel entry = {preparer(decltype(choose())()), run, 1};
};

}  // namespace kokkos_jit::kernel
