// A user's C++, and what clang can tell about its functions.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "jit/inputs.hpp"
#include "jit/kernel_options.hpp"
#include "jit/queue.hpp"

namespace kokkos_jit::kernel {

struct Parameter {
  std::string name;
  std::string type;
  std::string default_value;
  std::string expanded_default;  // with no macro left in it
  bool fixed;                    // its type is no template's to deduce
};

struct Overload {
  std::string name;  // with its namespaces
  std::string result;
  std::string doc;
  std::vector<Parameter> parameters;
  bool variadic;
  bool is_member;
};

struct Source {
  std::string text;
  std::string file;  // the name of a file in the first of `include_dirs`; empty for a string
  std::vector<std::string> include_dirs;
  std::vector<std::pair<std::string, std::string>> defines;
  std::vector<std::string> libraries;
  jit::KernelOptions options;
  jit::Autotune autotune = jit::Autotune::off;
  // The package's own, which is known to suit the lean headers. Nobody asks for its interface.
  bool is_built_in = false;

  std::vector<Overload> overloads;
  // False without clang. Functions can then still be called, by position.
  bool lists_every_function = false;

  // Refuses what could not stay text in a command or in generated source, and a library that the
  // process has in an older version.
  void check() const;
  // False if the lean headers are not worth trying.
  bool may_be_lean() const;
  // Fills in `overloads`. Throws SourceError for code that does not compile.
  void read_interface(const jit::Interrupt& interrupt);

  // A request with this source's folders and style, and no attempts yet.
  jit::Request request(std::string name) const;
  // The text under the defines, and with the user's line numbers.
  std::string framed() const;
  // What the compiler's messages call it.
  std::string shown_name() const;

  // Throws CompileError if `shim` was built with other versions of the headers than those before.
  void admit(const jit::Shim& shim) const;
  // Those of `warnings` that it has not been given before.
  std::vector<std::string> unseen(std::vector<std::string> warnings) const;

 private:
  mutable jit::InputVersions versions_;
  mutable std::set<std::string> seen_warnings_;
};

}  // namespace kokkos_jit::kernel
