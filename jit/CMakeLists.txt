# Our headers enter the key, so that an entry never outlives them even where they are not installed.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
foreach(header IN LISTS headers)
  file(MD5 "${header}" digest)
  string(MD5 headers_digest "${headers_digest}${digest}")
endforeach()
configure_file(build.cpp.in build.cpp @ONLY)

add_library(jit STATIC
  "${CMAKE_CURRENT_BINARY_DIR}/build.cpp"
  cpu.cpp inputs.cpp installation.cpp kernel_options.cpp loader.cpp lookup.cpp order.cpp
  queue.cpp record.cpp request.cpp setting_values.cpp settings.cpp sharing.cpp worker_process.cpp)
target_link_libraries(jit PUBLIC cache ${CMAKE_DL_LIBS})

add_executable(kokkos-jit-worker
  worker/builder.cpp worker/main.cpp worker/output.cpp worker/run.cpp worker/scratch.cpp
  worker/slot.cpp worker/toolchain.cpp)
target_link_libraries(kokkos-jit-worker PRIVATE jit)
install(TARGETS kokkos-jit-worker DESTINATION kokkos)

if(TARGET clang_libraries)
  add_executable(kokkos-jit-clang clang/describe.cpp clang/jam.cpp clang/main.cpp clang/specialize.cpp)
  target_link_libraries(kokkos-jit-clang PRIVATE cache clang_libraries)
  # Its time is spent inside LLVM, and its own code takes long to optimize.
  target_compile_options(kokkos-jit-clang PRIVATE -O0)
  install(TARGETS kokkos-jit-clang DESTINATION kokkos)
endif()
