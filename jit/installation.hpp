// Where this copy of the package lies, and what it was built with.
#pragma once

#include <string>
#include <string_view>

namespace kokkos_jit::jit {

// Facts fixed when the package was built. A path that starts with "./" lies inside the package.
struct Build {
  std::string_view version;
  std::string_view headers_digest;  // of include/kokkos_jit
  std::string_view kokkos_version;
  std::string_view kokkos_digest;  // of KokkosCore_config.h
  std::string_view kokkos_include;
  std::string_view kokkos_library;
  std::string_view kokkos_flags;  // what any compiler needs for Kokkos's headers
  std::string_view kokkos_gpu;    // the GPU that Kokkos was built for
  std::string_view compiler;
  std::string_view compiler_id;
  std::string_view compiler_version;
  std::string_view gcc_folder;    // the compiler's, so that clang uses the same C++ library
  std::string_view link_folders;  // those that it searches by itself, with colons between
  // The C library's macros that Kokkos's headers may bring and the lean ones do not, with blanks.
  std::string_view library_macros;
  std::string_view clang_library;  // empty without LLVM
  std::string_view nvcc;           // empty without CUDA
  std::string_view cuda_runtime;
  std::string_view build_type;
  std::string_view system_name;
  std::string_view system_version;
  std::string_view processor;
};

extern const Build build;

// The folder of the module or program that is running, found anew so that the package can move.
std::string package_folder();
// Resolves a path of `build`.
std::string installed(std::string_view path);

}  // namespace kokkos_jit::jit
