// One name in a user's source, and the kernels that have been made from it.
//
// Nothing here locks. The caller lets one thread at a time in, except into Launch::run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/kernel/pace.hpp"
#include "runtime/kernel/signature.hpp"
#include "runtime/kernel/source.hpp"
#include "runtime/kernel/specializer.hpp"
#include "runtime/kernel/tuner.hpp"

namespace kokkos_jit::kernel {

// A function compiled for one signature.
struct Kernel {
  Signature signature;
  std::shared_ptr<jit::Shim> shim;
  Specializer specializer;
  Tuner tuner;
  Pace pace;
  bool uses_kokkos = false;  // its own headers, and not the lean ones; set by the first launch
  // Of the latest launch, for `explain`.
  Schedule schedule = {};
  int variant = -1;
  int64_t launches = 0;
};

class Function {
 public:
  // `name` may have namespaces before it and template arguments after it.
  Function(std::shared_ptr<const Source> source, std::string name);

  const Source& source() const { return *source_; }
  const std::string& name() const { return name_; }
  const std::vector<const Overload*>& overloads() const { return overloads_; }

  // Requests its shim, if this is the first such launch.
  Kernel& kernel_for(const Signature::Head& head, const Arguments& arguments);

  // The declaration that takes this many arguments, if there is exactly one.
  const Overload* overload_for(const Signature& signature) const;
  // "argument 'x' of axpy", or by number where the names are not known.
  std::string argument_name(const Signature& signature, int position) const;
  // The name of that parameter alone; empty if it is not known.
  std::string parameter_name(const Signature& signature, int position) const;
  // "parallel_for(axpy, a: float64, x: float64[:])"
  std::string describe(const Signature& signature, bool with_names = true) const;
  std::string explain() const;

 private:
  void check_count(const Signature& signature) const;

  std::shared_ptr<const Source> source_;
  std::string name_;
  std::vector<const Overload*> overloads_;
  std::vector<std::unique_ptr<Kernel>> kernels_;
};

// Whether `overload` can be called with that many values in all.
bool takes_count(const Overload& overload, size_t count);

}  // namespace kokkos_jit::kernel
