// Lists the functions of a user's source, as cache::Fields in the file "product":
//
// - "function", one for each overload, with "name", "doc", "result", "variadic", "member" and a
//   "parameter" for each. That has "name", "type", "default", "expanded default" and "fixed", which
//   says that its type is no template's to deduce.
// - "partial", if the source was only skimmed, so that the list may lack some.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace kokkos_jit::jit {

enum class Reading { none, strict, skim };

bool describe(clang::CompilerInstance& compiler, Reading reading);

}  // namespace kokkos_jit::jit
