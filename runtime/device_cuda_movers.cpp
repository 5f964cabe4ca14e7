#include <bit>

#include "kokkos_jit/move/cuda.cuh"
#include "runtime/device.hpp"

namespace kokkos_jit::device {
namespace {

template <int Size>
constexpr abi::Mover mover_of = {move::cuda::run<move::Word<Size>, move::Word<Size>, max_rank>};

}  // namespace

const abi::Mover& mover(int size) {
  static constexpr abi::Mover movers[] = {mover_of<1>, mover_of<2>, mover_of<4>, mover_of<8>,
                                          mover_of<16>};
  return movers[std::countr_zero(static_cast<unsigned>(size))];
}

}  // namespace kokkos_jit::device
