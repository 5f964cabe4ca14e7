# Installed under the environment's own prefix, where CMake looks while that environment is active.
file(GLOB kokkos-jit_CONFIG
     "${CMAKE_CURRENT_LIST_DIR}/../../../lib*/python*/*-packages/kokkos/lib/cmake/kokkos-jit/kokkos-jit-config.cmake")
list(GET kokkos-jit_CONFIG 0 kokkos-jit_CONFIG)
include("${kokkos-jit_CONFIG}")
