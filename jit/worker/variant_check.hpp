// Whether a second build of a kernel could be told from the first, judged by what was compiled.
//
// A second build has variables of its own, and a compiler that knows more may round otherwise.
#pragma once

#include <string>

namespace kokkos_jit::jit {

// Each gives the reason, or nothing if the builds are alike. `checks_rounding` is false where the
// rounding has been settled, or the user has given it up.
std::string objection_to_host_variants(const std::string& library, bool checks_rounding);
std::string objection_to_device_variants(const std::string& ptx, bool checks_rounding);

}  // namespace kokkos_jit::jit
