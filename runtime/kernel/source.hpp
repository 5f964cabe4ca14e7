// A user's C++, and what clang can tell about its functions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jit/kernel_options.hpp"
#include "jit/queue.hpp"

namespace kokkos_jit::kernel {

struct Parameter {
  std::string name;
  std::string type;
  std::string default_value;
  bool fixed;  // its type is no template's to deduce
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

  std::vector<Overload> overloads;
  // False without clang. Functions can then still be called, by position.
  bool lists_every_function = false;

  // Refuses what could not stay text in a command or in generated source.
  void check() const;
  // False if it would compile against the lean headers and yet mean something else there.
  bool may_be_lean() const;
  // Fills in `overloads`. Throws SourceError for code that does not compile.
  void read_interface(const jit::Interrupt& interrupt);

  // A request with this source's folders and style, and no attempts yet.
  jit::Request request(std::string name) const;
  // `code`, which is `text` or part of it, under the defines and with the user's line numbers.
  std::string framed(const std::string& code) const;
  // What the compiler's messages call it.
  std::string shown_name() const;
};

}  // namespace kokkos_jit::kernel
