// A call from Python -> a launch -> its result.
#pragma once

#include "python/native.hpp"
#include "runtime/kernel/function.hpp"

namespace kokkos_jit::python {

enum class Then { run, only_compile };

// `call` holds the function's own arguments, and for a reduction `reducer=`. `policy` is null for a
// direct call.
py::object launch(kernel::Function& function, kernel::Pattern pattern, py::handle policy, Call call,
                  Then then);

}  // namespace kokkos_jit::python
