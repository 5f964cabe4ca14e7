// What a user asked for, in the words of a run record: a source, and perhaps a call into it.
//
// It holds no generated code, so that a later release can generate its own. docs/formats.md lists
// the fields.
#pragma once

#include "cache/fields.hpp"
#include "runtime/kernel/signature.hpp"
#include "runtime/kernel/source.hpp"

namespace kokkos_jit::kernel {

cache::Fields recipe_of(const Source& source);
void add_call(cache::Fields& recipe, const std::string& function, const Signature& signature);

// These throw cache::Damaged.
Source source_in(const cache::Fields& recipe);
Signature signature_in(const cache::Fields& recipe);

}  // namespace kokkos_jit::kernel
