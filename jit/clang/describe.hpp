// Lists the functions of a user's source, as cache::Fields in the file "product":
//
//   "function"  one for each overload: "name", "doc", "result", "variadic", "member", and for each
//   "parameter" "name", "type", "default", "expanded default", "fixed" (its type is no template's
//   to deduce) "partial"   the source was only skimmed, so the list may lack some
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace kokkos_jit::jit {

enum class Reading { none, strict, skim };

bool describe(clang::CompilerInstance& compiler, Reading reading);

}  // namespace kokkos_jit::jit
