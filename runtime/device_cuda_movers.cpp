#include "kokkos_jit/move/cuda.cuh"
#include "runtime/core_movers.hpp"
#include "runtime/device.hpp"

namespace kokkos_jit::device {
namespace {

template <class Element>
struct OnDevice {
  static constexpr abi::Mover mover = {move::cuda::run<Element, Element, max_rank>};
};

}  // namespace

const abi::Mover& mover(int size) { return core_mover<OnDevice>(size); }

}  // namespace kokkos_jit::device
