// An application's own header: ordinary Kokkos, with nothing for Python in it.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace heat {

/// One explicit step of the heat equation. It is stable for a `rate` of up to 1/6.
template <class Field>
KOKKOS_FUNCTION void diffuse(int64_t i, int64_t j, int64_t k, Field next, Field now, double rate) {
  const double around = now(i - 1, j, k) + now(i + 1, j, k) + now(i, j - 1, k) + now(i, j + 1, k) +
                        now(i, j, k - 1) + now(i, j, k + 1);
  next(i, j, k) = now(i, j, k) + rate * (around - 6 * now(i, j, k));
}

}  // namespace heat
