// Reduces a copy between any two sets of strides to a form that the movers are fast at.
#pragma once

#include "runtime/view.hpp"

namespace kokkos_jit {

enum class Transposing { if_faster, never };

// `dst` and `src` have one shape, with at least one element.
void plan_copy(abi::Plan& plan, const View& dst, const View& src, Transposing transposing);
void plan_fill(abi::Plan& plan, const View& dst, const void* value);

}  // namespace kokkos_jit
