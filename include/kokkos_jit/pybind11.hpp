// Include this, and any Kokkos::View or DynRankView can be an argument, a result or a member in a
// pybind11 module. It takes kokkos-jit's Views and other libraries' arrays, shares ownership both
// ways, and needs no compiler at run time.
#pragma once

#include <pybind11/pybind11.h>

#include <kokkos_jit/view.hpp>
// After Kokkos's own headers.
#include <cstring>
#include <kokkos_jit/interop/abi.hpp>

namespace kokkos_jit {
namespace interop __attribute__((visibility("hidden"))) {

  inline const abi::PythonApi* connect() {
    const auto* api =
        static_cast<const abi::PythonApi*>(PyCapsule_Import(abi::PythonApi::capsule, 0));
    if (api == nullptr) throw pybind11::error_already_set();
    if (api->version != abi::version) {
      throw pybind11::import_error(
          "this module was built for another version of kokkos-jit; rebuild it");
    }
    if (api->configuration != compat::configuration()) {
      throw pybind11::import_error("this module was built against Kokkos " +
                                   compat::configuration() + ", but kokkos-jit against " +
                                   api->configuration + "; rebuild one of them");
    }
    if (api->kokkos != compat::identity()) {
      throw pybind11::import_error(
          "this module has a second copy of Kokkos; link it to the shared library that `kokkos-jit "
          "info` names");
    }
    return api;
  }

  // The GIL guards this. A static's own guard could deadlock with the import.
  inline const abi::PythonApi& api() {
    static const abi::PythonApi* known = nullptr;
    if (known == nullptr) known = connect();
    return *known;
  }

  template <class Type>
  constexpr auto element_name() {
    using pybind11::detail::const_name;
    if constexpr (std::is_same_v<Type, bool>) {
      return const_name("bool");
    } else {
      constexpr bool is_real = !std::is_integral_v<Type> && !ComplexNumber<Type>;
      return const_name<std::is_same_v<Type, BFloat16>>("b", "") +
             const_name<is_real>("float", "") + const_name<ComplexNumber<Type>>("complex", "") +
             const_name<std::is_unsigned_v<Type>>("u", "") +
             const_name<std::is_integral_v<Type>>("int", "") + const_name<8 * sizeof(Type)>();
    }
  }

  template <class View, size_t... Axis>
  constexpr auto shape_name(std::index_sequence<Axis...> /*axes*/) {
    using pybind11::detail::const_name;
    constexpr abi::Wanted wanted = wanted_by<View>();
    return (const_name("") + ... + const_name < wanted.extents[Axis] ==
            0 > (const_name("*"), const_name("[") +
                                      const_name<static_cast<size_t>(wanted.extents[Axis])>() +
                                      const_name("]")));
  }

  // "View<const float64*[3], LayoutRight, HostSpace>", for signatures and so for a TypeError.
  template <class View>
  constexpr auto view_name() {
    using pybind11::detail::const_name;
    constexpr abi::Wanted wanted = wanted_by<View>();
    constexpr abi::ViewType type = wanted.type;
    return const_name<type.dynamic>("DynRankView<", "View<") +
                   const_name<wanted.writes>("", "const ") +
                   element_name<typename View::non_const_value_type>() +
                   shape_name<View>(std::make_index_sequence<type.dynamic ? 0 : type.rank>()) +
                   const_name(", Layout") + const_name <
               type.layout ==
           Layout::right > (const_name("Right"),
                            const_name < type.layout == Layout::left > ("Left", "Stride")) +
                               const_name <
               type.space ==
           Space::host > (", Host", ", Cuda") + const_name < type.space ==
           Space::cuda_managed > ("UVM", "") + const_name < type.space ==
           Space::cuda_pinned > ("HostPinned", "") + const_name("Space>");
  }

}  // namespace interop

// Optional, in PYBIND11_MODULE: checks that the module and kokkos-jit share one Kokkos, and starts
// it. A module that allocates before any View has been passed to it should call this.
__attribute__((visibility("hidden"))) inline void import_kokkos() {
  if (!interop::api().start()) throw pybind11::error_already_set();
}

}  // namespace kokkos_jit

template <kokkos_jit::AnyView View>
class pybind11::detail::type_caster<View> {
 public:
  static constexpr auto name = kokkos_jit::interop::view_name<View>();
  template <class Type>
  using cast_op_type = movable_cast_op_type<Type>;

  type_caster() = default;
  type_caster(type_caster&& other) noexcept
      : value_(std::move(other.value_)),
        given_(other.given_),
        source_(std::exchange(other.source_, handle())),
        lent_(other.lent_) {}
  ~type_caster() {
    if (!source_) return;
    // A View& may have been resized or reassigned, and Python is to see that.
    if (lent_) {
      const kokkos_jit::abi::View now = kokkos_jit::describe(value_);
      if (now.data != given_.data ||
          std::memcmp(now.extents, given_.extents, now.type.rank * sizeof(int64_t)) != 0) {
        kokkos_jit::interop::api().update(source_.ptr(), &now);
      }
    }
    if (given_.record != nullptr) Record::decrement(static_cast<Record*>(given_.record));
  }

  bool load(handle source, bool convert) {
    static constexpr kokkos_jit::abi::Wanted wanted = kokkos_jit::wanted_by<View>();
    if (source_ || !kokkos_jit::interop::api().from_python(source.ptr(), &wanted, convert, &given_))
      return false;
    source_ = source;
    value_ = kokkos_jit::to_kokkos<View>(given_);
    return true;
  }

  static handle cast(const View& view, return_value_policy policy, handle parent) {
    const kokkos_jit::abi::View described = kokkos_jit::describe(view);
    // An unmanaged member's memory may be its object's.
    const bool needs_owner =
        described.record == nullptr && policy == return_value_policy::reference_internal;
    void* result =
        kokkos_jit::interop::api().to_python(&described, needs_owner ? parent.ptr() : nullptr);
    if (result == nullptr) throw error_already_set();
    return static_cast<PyObject*>(result);
  }

  static handle cast(const View* view, return_value_policy policy, handle parent) {
    if (view == nullptr) return none().release();
    const bool is_ours =
        policy == return_value_policy::take_ownership || policy == return_value_policy::automatic;
    const std::unique_ptr<const View> owned(is_ours ? view : nullptr);
    return cast(*view, policy, parent);
  }

  // NOLINTBEGIN(google-explicit-constructor): pybind11 takes the value through these
  operator View*() { return &static_cast<View&>(*this); }
  operator View&() {
    lent_ = true;
    return value_;
  }
  operator View&&() && { return std::move(value_); }
  // NOLINTEND(google-explicit-constructor)

 private:
  using Record = kokkos_jit::compat::Record;

  View value_;
  kokkos_jit::abi::View given_;
  handle source_;
  bool lent_ = false;
};
