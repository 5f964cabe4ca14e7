// The migration of run records from versions up to 0.2.0, which held generated code.
#pragma once

#include "cache/fields.hpp"

namespace kokkos_jit::kernel {

// The recipe of the request that such a record holds, read back out of that code. Anything else is
// returned as it is. Throws cache::Damaged.
cache::Fields migrate_record(const cache::Fields& recorded);

}  // namespace kokkos_jit::kernel
