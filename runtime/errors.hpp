// What the runtime throws besides the standard exceptions, of which std::invalid_argument means a
// bad value and std::out_of_range a bad index.
#pragma once

#include <stdexcept>

namespace kokkos_jit {

struct TypeMismatch : std::logic_error {
  using std::logic_error::logic_error;
};

struct ShapeMismatch : std::logic_error {
  using std::logic_error::logic_error;
};

struct RankMismatch : ShapeMismatch {
  using ShapeMismatch::ShapeMismatch;
};

// A number outside the range of its type.
struct DoesNotFit : std::logic_error {
  using std::logic_error::logic_error;
};

struct NotFinite : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct DivisionByZero : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A space or back end that this build of Kokkos lacks.
struct Unavailable : std::logic_error {
  using std::logic_error::logic_error;
};

struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The command line asked for help, which has been printed.
struct HelpShown : std::exception {};

}  // namespace kokkos_jit
