// Fills and copies between any layouts, strides and spaces. As in Kokkos, each one waits for
// earlier work on the device and is complete when it returns.
#pragma once

#include <string>

#include "jit/queue.hpp"
#include "runtime/view.hpp"

namespace kokkos_jit {

// One element of any type.
struct alignas(16) Scalar {
  unsigned char bytes[16] = {};
};

// A new View of zeros.
View zeros(ViewType type, Extents shape, const std::string& label);
// A new View with the contents of `view`, converted if the element types differ.
View copied(const View& view, ViewType type, const std::string& label,
            const jit::Interrupt& interrupt);

void deep_copy(const View& dst, const Scalar& value);
// Where the two overlap, `dst` receives what `src` held before.
void deep_copy(const View& dst, const View& src);
// The same for any two element types. The shapes must be equal.
void convert(const View& dst, const View& src, const jit::Interrupt& interrupt);

// The type of a View on the host that `view` can be copied to as a whole.
ViewType mirror_type(const View& view);
// Makes the memory safe for the host to touch. Throws where it never is.
void prepare_host_access(const View& view, const char* operation);

}  // namespace kokkos_jit
