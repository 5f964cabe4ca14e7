// The files that a user's code made the compiler and the linker look for, found or not.
//
// A compiler lists only the files that it read. One that appears where it found none changes the
// result too, so the places that it would try are worked out from the text, branches not taken
// included.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "jit/order.hpp"

namespace kokkos_jit::jit {

struct Search {
  // `read` is the compiler's list. Paths may start with the name of a place.
  Search(const Order& order, const std::set<std::string>& read);

  // The source and its headers, less Kokkos's and the standard library's.
  std::vector<std::string> texts;
  // Those headers, and the archives that it may have linked.
  std::set<std::string> files;
  // Places where it matters only whether there is a file.
  std::set<std::string> tried;
  // False if a macro may have spelled the name that `__has_include` tried.
  bool is_complete = true;
};

// The files that a compiler's make rule names.
std::set<std::string> read_dependencies(const std::string& rule);

}  // namespace kokkos_jit::jit
