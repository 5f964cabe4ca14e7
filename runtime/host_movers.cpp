#include "kokkos_jit/move/host.hpp"
#include "runtime/core_movers.hpp"
#include "runtime/host.hpp"

namespace kokkos_jit::host {
namespace {

template <class Element>
struct OnHost {
  static constexpr abi::Mover mover = {move::host::run<Element, Element, max_rank>};
};

}  // namespace

const abi::Mover& mover(int size) { return core_mover<OnHost>(size); }

}  // namespace kokkos_jit::host
