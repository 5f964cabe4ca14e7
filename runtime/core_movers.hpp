// The core's own fills and copies: one for each element size, of any rank.
#pragma once

#include <bit>

#include "kokkos_jit/move/word.hpp"

namespace kokkos_jit {

// `Side<Element>::mover` is the host's or the device's.
template <template <class> class Side>
const abi::Mover& core_mover(int size) {
  using move::Word;
  static constexpr abi::Mover movers[] = {Side<Word<1>>::mover, Side<Word<2>>::mover,
                                          Side<Word<4>>::mover, Side<Word<8>>::mover,
                                          Side<Word<16>>::mover};
  return movers[std::countr_zero(static_cast<unsigned>(size))];
}

}  // namespace kokkos_jit
