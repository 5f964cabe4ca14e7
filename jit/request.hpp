// What to compile.
#pragma once

#include <string>
#include <vector>

#include "cache/fields.hpp"

namespace kokkos_jit::jit {

enum class Product : char {
  shim = 's',
  specialization = 'v',  // a faster build of a shim that is already loaded
  interface = 'i',       // no code, but the names, parameters and comments of a source's functions
};

// How much of Kokkos a source is compiled against. Each step costs more time.
enum class Needs : char {
  nothing,
  python,  // no Kokkos, but the interpreter's symbols and the compiler that built its other modules
  lean,    // the headers of include/kokkos_jit/lean
  lean_skim,  // the same, reading past errors; for an interface only
  kokkos_headers,
  kokkos_runtime,  // it has parallel regions, so only the compiler that built Kokkos will do
};

struct Attempt {
  Needs needs;
  std::string prelude;  // the header of ours that comes before `source`, precompiled under clang
  std::string source;
};

struct Style {
  bool debug = false;
  bool scalar = false;
  bool fast_math = false;
  bool check_bounds = false;
  bool jams = false;
  bool has_variants = false;  // which must round as it does
  // With neither, it fuses where `has_variants` allows.
  bool always_fuses = false;
  bool never_fuses = false;
  bool reports_truncation = false;  // of a floating-point number to an integer
};

struct Request {
  std::string name;  // what a person calls it
  Product product = Product::shim;
  std::vector<Attempt> attempts;  // the first that compiles is taken; the last one's error is shown
  // The part of each attempt that is the user's, with headers and meaning to look after.
  std::string users_text;
  std::string gpu;  // such as "sm_90"; empty for host code
  Style style;
  std::string facts;    // a kernel's table of abi::fact, with commas; "?" for unknown
  std::string bitcode;  // if set, it is compiled in place of the source
  // If set, the digest that the user's headers must have: a variant is of the code that is loaded,
  // whatever has been edited since.
  std::string same_inputs_as;
  std::vector<std::string> include_dirs;  // absolute
  std::vector<std::string> libraries;     // absolute paths, or names for -l
  // For a run record, what its name does not say about how to make it again. It is not encoded.
  cache::Fields recipe;

  static Request decode(const cache::Fields& fields);
  cache::Fields encode() const;
};

}  // namespace kokkos_jit::jit
