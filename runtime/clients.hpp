// The other modules in this process that use Kokkos, and the Kokkos types that they name.
//
// A module that casts a View with pybind11's generic casters holds that type's RTTI name, which
// stripping leaves. Reading those names tells which exact types need a shim, and spares the rest.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace kokkos_jit {

struct Client {
  std::string path;
  std::string pybind11;         // its PYBIND11_INTERNALS_ID; empty if it has none
  std::set<std::string> types;  // demangled, without blanks
};

// Modules that were loaded since the last call are read. Warns of a second copy of Kokkos.
const std::vector<Client>& clients();

std::string without_blanks(std::string name);

}  // namespace kokkos_jit
