# Looks for clang and lld as libraries, and defines the target `clang_libraries` if all are there.
# LLVM is optional, because GPU hosts often lack it. Its own CMake package is not used: that one
# fails outright unless every LLVM tool is installed.

if(NOT KOKKOS_JIT_LLVM)
  return()
endif()

find_program(KOKKOS_JIT_LLVM_CONFIG NAMES llvm-config-19 llvm-config)
if(KOKKOS_JIT_LLVM_CONFIG)
  foreach(fact IN ITEMS version includedir libdir bindir)
    execute_process(COMMAND "${KOKKOS_JIT_LLVM_CONFIG}" --${fact} OUTPUT_VARIABLE llvm_${fact}
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
endif()

set(clang_parts "${llvm_libdir}/libclang-cpp.so" "${llvm_libdir}/liblldELF.a"
                "${llvm_libdir}/liblldCommon.a" "${llvm_libdir}/libLLVM.so")
find_library(KOKKOS_JIT_ZLIB z)
find_library(KOKKOS_JIT_ZSTD zstd)
list(APPEND clang_parts "${KOKKOS_JIT_ZLIB}" "${KOKKOS_JIT_ZSTD}")
foreach(part IN LISTS clang_parts ITEMS "${llvm_includedir}/clang/Driver/Driver.h")
  if(NOT EXISTS "${part}" OR NOT llvm_version MATCHES "^19\\.")
    message(STATUS "LLVM 19 with clang and lld was not found: ${host_compiler} will build shims")
    return()
  endif()
endforeach()

message(STATUS "LLVM ${llvm_version}: ${llvm_libdir}")
file(REAL_PATH "${llvm_libdir}/libclang-cpp.so" clang_library)
add_library(clang_libraries INTERFACE)
target_include_directories(clang_libraries SYSTEM INTERFACE "${llvm_includedir}")
target_compile_definitions(clang_libraries INTERFACE LLVM_BINARIES="${llvm_bindir}")
target_link_libraries(clang_libraries INTERFACE ${clang_parts})

execute_process(COMMAND "${host_compiler}" -print-file-name=crtbeginS.o OUTPUT_VARIABLE gcc_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET gcc_folder PARENT_PATH gcc_folder)
