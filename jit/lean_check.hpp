// Whether a source could tell the lean headers from Kokkos's own.
//
// What the lean headers lack is a compile error, after which Kokkos's own are tried. So a source
// can tell the two apart only through what asks without failing: the preprocessor, constraints,
// traits, and lookups that find something else. Each of these is spelled with certain tokens. A
// token counts wherever it stands, even in a branch that is not compiled, and a name counts unless
// it is known to be harmless. So a mistake here costs compile time and never a result.
#pragma once

#include <string>
#include <vector>

namespace kokkos_jit::jit {

// The first token by which a source and all of its headers could tell; empty if there is none.
std::string telling_token(const std::vector<std::string>& texts);

// False if `text` could tell whatever its headers hold, so that a lean compile would be wasted.
bool may_be_lean(const std::string& text);

}  // namespace kokkos_jit::jit
