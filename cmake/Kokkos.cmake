# Finds the user's Kokkos, since their C++ must share one runtime with us. With none, builds Debian's
# and ships it in the package.

set(bundled_kokkos "${CMAKE_BINARY_DIR}/kokkos")

# A build folder remembers what it found, and Kokkos_ROOT may have changed since.
if(NOT "${Kokkos_ROOT};$ENV{Kokkos_ROOT}" STREQUAL "${KOKKOS_JIT_LAST_ROOT}")
  if(DEFINED KOKKOS_JIT_LAST_ROOT)
    unset(Kokkos_DIR CACHE)
  endif()
  set(KOKKOS_JIT_LAST_ROOT "${Kokkos_ROOT};$ENV{Kokkos_ROOT}" CACHE INTERNAL "")
endif()

# An installed kokkos-jit's own copy is about to be replaced, so it does not count.
set(CMAKE_IGNORE_PREFIX_PATH ${CMAKE_PREFIX_PATH})
list(FILTER CMAKE_IGNORE_PREFIX_PATH INCLUDE REGEX "(site|dist)-packages$")
list(TRANSFORM CMAKE_IGNORE_PREFIX_PATH APPEND /kokkos/lib/cmake/Kokkos OUTPUT_VARIABLE CMAKE_IGNORE_PATH)
find_package(Kokkos 3.4 CONFIG QUIET)
unset(CMAKE_IGNORE_PREFIX_PATH)
unset(CMAKE_IGNORE_PATH)

if(NOT Kokkos_FOUND)
  if(Kokkos_ROOT OR NOT "$ENV{Kokkos_ROOT}" STREQUAL "")
    message(FATAL_ERROR "Kokkos_ROOT (${Kokkos_ROOT}$ENV{Kokkos_ROOT}) holds no Kokkos 3.4 or later")
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/DebianKokkos.cmake)
  build_debian_kokkos("${bundled_kokkos}")
  find_package(Kokkos CONFIG REQUIRED PATHS "${bundled_kokkos}" NO_DEFAULT_PATH)
endif()
message(STATUS "Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}): ${Kokkos_DIR}")

get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
if(NOT kokkos_type STREQUAL "SHARED_LIBRARY")
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} is static. kokkos-jit, its shims and your own "
                      "modules must share one copy: build Kokkos with -DBUILD_SHARED_LIBS=ON")
endif()
foreach(device IN ITEMS HIP SYCL OPENMPTARGET OPENACC)
  if(device IN_LIST Kokkos_DEVICES)
    message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has ${device}; kokkos-jit's only GPU back end is CUDA")
  endif()
endforeach()

get_target_property(installed_kokkos_library Kokkos::kokkoscore LOCATION)
get_target_property(installed_kokkos_include Kokkos::kokkoscore INTERFACE_INCLUDE_DIRECTORIES)
list(GET installed_kokkos_include 0 installed_kokkos_include)
file(MD5 "${installed_kokkos_include}/KokkosCore_config.h" kokkos_digest)

set(installed_kokkos_cmake "${Kokkos_DIR}")

cmake_path(IS_PREFIX bundled_kokkos "${Kokkos_DIR}" kokkos_is_bundled)
if(kokkos_is_bundled)
  install(DIRECTORY "${bundled_kokkos}/" DESTINATION kokkos USE_SOURCE_PERMISSIONS)
  set(installed_kokkos_cmake ./lib/cmake/Kokkos)
  set(installed_kokkos_include ./include)
  set(installed_kokkos_library ./lib/libkokkoscore.so)
endif()

# nvcc_wrapper is no host compiler, but names one.
set(host_compiler "${CMAKE_CXX_COMPILER}")
if(EXISTS "${Kokkos_CXX_COMPILER}" AND NOT Kokkos_CXX_COMPILER MATCHES "nvcc_wrapper")
  set(host_compiler "${Kokkos_CXX_COMPILER}")
elseif(host_compiler MATCHES "nvcc_wrapper")
  find_program(KOKKOS_JIT_HOST_COMPILER NAMES $ENV{NVCC_WRAPPER_DEFAULT_COMPILER} g++ REQUIRED)
  set(host_compiler "${KOKKOS_JIT_HOST_COMPILER}")
endif()

set(kokkos_flags -pthread)
if("OPENMP" IN_LIST Kokkos_DEVICES)
  set(kokkos_flags -fopenmp)
endif()

if("CUDA" IN_LIST Kokkos_DEVICES)
  get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  string(REGEX MATCH "sm_[0-9a-z]+" kokkos_gpu "${kokkos_options}")
  find_package(CUDAToolkit REQUIRED)
  set(nvcc "${CUDAToolkit_NVCC_EXECUTABLE}")
  get_target_property(cuda_runtime CUDA::cudart LOCATION)
  find_library(KOKKOS_JIT_CUDA_STUB cuda PATHS "${CUDAToolkit_LIBRARY_DIR}/stubs"
               "${CUDAToolkit_BIN_DIR}/../lib64/stubs" NO_DEFAULT_PATH)
  file(WRITE "${CMAKE_BINARY_DIR}/cuda-stub-path" "${KOKKOS_JIT_CUDA_STUB}")
  install(FILES "${CMAKE_BINARY_DIR}/cuda-stub-path" DESTINATION kokkos)
endif()

# CMake leaves out of a run path whatever lies in the project's folder, as a user's Kokkos may.
if(NOT kokkos_is_bundled)
  cmake_path(GET installed_kokkos_library PARENT_PATH kokkos_run_path)
endif()
