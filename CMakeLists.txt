cmake_minimum_required(VERSION 3.22)
project(kokkos-jit VERSION ${SKBUILD_PROJECT_VERSION} LANGUAGES CXX)

option(KOKKOS_JIT_LLVM "Use clang as a library, if it is found" ON)
option(KOKKOS_JIT_TESTS "Build the C++ tests" OFF)

# Most of a file's compile time goes to its headers, and each layer's files share theirs.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/Kokkos.cmake)
include(cmake/Clang.cmake)
find_package(Threads REQUIRED)

add_compile_options(-Wall -Wextra -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)
include_directories(. include)

# Each layer links only the one below it.
add_subdirectory(support)
add_subdirectory(cache)
add_subdirectory(jit)
add_subdirectory(runtime)
add_subdirectory(python)
if(KOKKOS_JIT_TESTS)
  add_subdirectory(tests/cpp)
endif()

install(DIRECTORY include DESTINATION kokkos)
configure_file(cmake/kokkos-jit-config.cmake.in kokkos-jit-config.cmake @ONLY)
install(FILES "${CMAKE_BINARY_DIR}/kokkos-jit-config.cmake" DESTINATION kokkos/lib/cmake/kokkos-jit)
if(SKBUILD_DATA_DIR)
  install(FILES cmake/forwarding-config.cmake DESTINATION "${SKBUILD_DATA_DIR}/share/cmake/kokkos-jit"
          RENAME kokkos-jit-config.cmake)
endif()
