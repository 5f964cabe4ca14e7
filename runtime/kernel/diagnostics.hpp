// Why a source or a call does not compile, cut down to what concerns the user.
#pragma once

#include <string>
#include <vector>

#include "jit/queue.hpp"

namespace kokkos_jit::kernel {

class Function;
struct Signature;
struct Source;

// What the compiler calls the lines that we add to a source.
inline constexpr const char* generated_file = "<kokkos-jit>";

// The first error, placed in the user's own code.
struct Diagnosis {
  Diagnosis(const std::string& compiler_output, const Source& source);

  std::string file;
  int line = 0;  // 0 if no line of the user's is to blame
  std::string message;
  std::string excerpt;
};

class SourceError : public jit::CompileError {
 public:
  // `call` describes the call that was being compiled, if there was one.
  SourceError(const std::string& compiler_output, const Source& source, const std::string& call)
      : SourceError(Diagnosis(compiler_output, source), compiler_output, call) {}

  Diagnosis diagnosis;
  std::string output;
  bool in_call;

 private:
  SourceError(const Diagnosis& found, std::string compiler_output, const std::string& call);
};

// "file:line: what is suspicious", for each of the user's lines that the compiler warned about.
std::vector<std::string> warnings_of(const jit::Shim& shim, const Source& source);

// For a kernel whose `auto&` accumulator is an integer. Throws SourceError if it loses fractions.
void check_accumulator(const jit::Shim& shim, const Function& function, const Signature& signature);

// Throws SourceError for the mistakes that the declaration alone shows, such as swapped arguments.
// The compiler would take seconds to find them, and could not name the argument.
void check_declaration(const Function& function, const Signature& signature);

}  // namespace kokkos_jit::kernel
