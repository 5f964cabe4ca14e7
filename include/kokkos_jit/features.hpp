// Included once in each shim: the instruction sets that it was compiled for. The loader refuses a
// shim that KOKKOS_JIT_ARCH has aimed at another processor.
#pragma once

// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" __attribute__((visibility("default"))) const char kokkos_jit_features[] =
#ifdef __SSE4_2__
    "sse4.2 "
#endif
#ifdef __SSE4A__
    "sse4a "
#endif
#ifdef __AVX__
    "avx "
#endif
#ifdef __AVX2__
    "avx2 "
#endif
#ifdef __BMI2__
    "bmi2 "
#endif
#ifdef __FMA__
    "fma "
#endif
#ifdef __FMA4__
    "fma4 "
#endif
#ifdef __GFNI__
    "gfni "
#endif
#ifdef __AVX512F__
    "avx512f "
#endif
#ifdef __AVX512BW__
    "avx512bw "
#endif
#ifdef __AVX512VBMI__
    "avx512vbmi "
#endif
#ifdef __AVX512VNNI__
    "avx512vnni "
#endif
#ifdef __AVX512BF16__
    "avx512bf16 "
#endif
    "";
