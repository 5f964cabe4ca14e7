// Stands before the C library's header, so that a false `assert` on the host becomes an exception.
// Like that header it has no guard, since NDEBUG may change between two inclusions.

#include_next <assert.h>

#if defined(__cplusplus) && !defined(NDEBUG) && !defined(__CUDA_ARCH__)

// kernel/abort.hpp defines it.
extern "C++" {
#ifdef __CUDACC__
__attribute__((host)) __attribute__((device))
#endif
__attribute__((noreturn)) inline void kokkos_jit_assertion_failed(const char* condition, int line);
}

#undef assert
#define assert(...) \
  (static_cast<bool>(__VA_ARGS__) ? void(0) : ::kokkos_jit_assertion_failed(#__VA_ARGS__, __LINE__))

#endif
