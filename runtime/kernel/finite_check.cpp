#include "runtime/kernel/finite_check.hpp"

#include "runtime/copy.hpp"
#include "runtime/errors.hpp"
#include "support/text.hpp"

namespace kokkos_jit::kernel {
namespace {

View snapshot(const View& view) {
  return copied(
      view, {view.type.dtype, Space::host, Layout::right, Trait::managed, view.type.rank, false},
      "kokkos-jit errctl", {});
}

// All set in an infinity or a NaN; 0 for a type that has neither.
uint64_t exponent_bits(DType dtype) {
  switch (dtype) {
    case DType::float16:
      return 0x7c00;
    case DType::bfloat16:
      return 0x7f80;
    case DType::float32:
    case DType::complex64:
      return 0x7f800000;
    case DType::float64:
    case DType::complex128:
      return uint64_t{0x7ff} << 52;
    default:
      return 0;
  }
}

}  // namespace

bool is_finite(DType dtype, const void* element) {
  const uint64_t mask = exponent_bits(dtype);
  const int part = row(dtype).size / (row(dtype).kind == 'c' ? 2 : 1);
  for (int at = 0; mask != 0 && at < row(dtype).size; at += part) {
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(element) + at, part);
    if ((bits & mask) == mask) return false;
  }
  return true;
}

FiniteCheck::FiniteCheck(const Arguments& arguments) : arguments_(arguments) {
  for (int i = 0; i < arguments.count; ++i) {
    const View* view = arguments.view(i);
    if (view != nullptr && !view->read_only && exponent_bits(view->type.dtype) != 0)
      before_.emplace_back(i, snapshot(*view));
  }
}

void FiniteCheck::operator()(const Function& function, const Signature& signature) const {
  for (const auto& [position, before] : before_) {
    const View after = snapshot(*arguments_.view(position));
    for (int64_t at = 0, count = after.size(); at < count; ++at) {
      if (is_finite(after.type.dtype, after.address(at)) ||
          std::memcmp(after.address(at), before.address(at), after.element_size()) == 0)
        continue;
      std::vector<int64_t> index(after.rank());
      for (int k = 0; k < after.rank(); ++k) index[k] = at / after.strides[k] % after.extents[k];
      throw NotFinite(concat(function.argument_name(signature, position), " ('",
                             arguments_.view(position)->label(),
                             "') became infinite or NaN at index ", format_shape(index)));
    }
  }
}

}  // namespace kokkos_jit::kernel
