// errctl=max: finds the first infinity or NaN that a launch wrote.
#pragma once

#include <vector>

#include "runtime/kernel/function.hpp"

namespace kokkos_jit::kernel {

class FiniteCheck {
 public:
  // Before the launch. It keeps a copy of each array, since any of them may be an output.
  explicit FiniteCheck(const Arguments& arguments);
  // After it. Throws NotFinite.
  void operator()(const Function& function, const Signature& signature) const;

 private:
  const Arguments& arguments_;
  std::vector<std::pair<int, View>> before_;
};

bool is_finite(DType dtype, const void* element);

}  // namespace kokkos_jit::kernel
