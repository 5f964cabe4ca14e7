// What would end the process on the host is thrown instead.
#pragma once

#include <assert.h>  // NOLINT(modernize-deprecated-headers): this is libc/assert.h
#include <stdio.h>   // NOLINT(modernize-deprecated-headers)

#include <kokkos_jit/kernel_abi.hpp>

namespace kokkos_jit::kernel {

// A `noexcept` function on the way up can lose the exception, and then this tells the cause.
inline thread_local abi::Fault latest_fault = {};

[[noreturn]] inline void fail(abi::Fault::Kind kind, const char* message) {
  latest_fault = {kind};
  snprintf(latest_fault.message, sizeof latest_fault.message, "%s", message);
  throw abi::Fault(latest_fault);
}

}  // namespace kokkos_jit::kernel

#ifndef __CUDA_ARCH__
#ifdef __CUDACC__
__host__ __device__
#endif
    inline void
    kokkos_jit_assertion_failed(const char* condition, int line) {
  char message[sizeof kokkos_jit::abi::Fault::message];
  snprintf(message, sizeof message, "the assertion on line %d is false: %s", line, condition);
  kokkos_jit::kernel::fail(kokkos_jit::abi::Fault::Kind::aborted, message);
}
#endif
