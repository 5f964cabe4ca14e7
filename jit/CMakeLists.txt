# Our headers enter the key, so that an entry never outlives them even where they are not installed.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
foreach(header IN LISTS headers)
  file(MD5 "${header}" digest)
  string(MD5 headers_digest "${headers_digest}${digest}")
endforeach()

# Sets `names` to the macros that the given headers define.
function(macros_of names)
  list(TRANSFORM ARGN PREPEND -include)
  execute_process(COMMAND "${host_compiler}" -std=c++20 -dM -E ${ARGN} -x c++ /dev/null
                  OUTPUT_VARIABLE definitions COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "#define [A-Za-z][A-Za-z0-9_]*" found "${definitions}")
  list(TRANSFORM found REPLACE "#define " "")
  list(SORT found)
  set(${names} ${found} PARENT_SCOPE)
endfunction()

macros_of(lean_macros math.h stdint.h stdio.h stdlib.h)
macros_of(library_macros cassert cerrno cfloat cinttypes climits csignal cstdarg cstring ctime dlfcn.h
          iostream locale mutex sys/time.h unistd.h)
list(REMOVE_ITEM library_macros ${lean_macros})
list(JOIN library_macros " " library_macros)
list(JOIN CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES ":" link_folders)
configure_file(build.cpp.in build.cpp @ONLY)

add_library(jit STATIC
  "${CMAKE_CURRENT_BINARY_DIR}/build.cpp"
  cpu.cpp inputs.cpp installation.cpp kernel_options.cpp lean_check.cpp loader.cpp lookup.cpp order.cpp
  queue.cpp record.cpp request.cpp setting_values.cpp settings.cpp sharing.cpp tokens.cpp
  worker_process.cpp)
target_link_libraries(jit PUBLIC cache ${CMAKE_DL_LIBS})

add_executable(kokkos-jit-worker
  worker/builder.cpp worker/main.cpp worker/output.cpp worker/run.cpp worker/scratch.cpp
  worker/search.cpp worker/slot.cpp worker/toolchain.cpp worker/variant_check.cpp)
target_link_libraries(kokkos-jit-worker PRIVATE jit)
install(TARGETS kokkos-jit-worker DESTINATION kokkos)

if(TARGET clang_libraries)
  add_executable(kokkos-jit-clang clang/describe.cpp clang/jam.cpp clang/main.cpp clang/rounding.cpp
                 clang/specialize.cpp)
  target_link_libraries(kokkos-jit-clang PRIVATE cache clang_libraries)
  # Its time is spent inside LLVM, and its own code takes long to optimize.
  target_compile_options(kokkos-jit-clang PRIVATE -O0)
  install(TARGETS kokkos-jit-clang DESTINATION kokkos)
endif()
