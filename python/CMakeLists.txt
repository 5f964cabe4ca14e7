find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.13 CONFIG REQUIRED)

# The objects are apart from the module so that Kokkos's compile options, and with them nvcc, do not
# reach them.
add_library(bindings OBJECT
  array_interface.cpp buffer.cpp c_api.cpp cache.cpp collection.cpp complex.cpp copying.cpp creation.cpp
  dlpack.cpp enums.cpp errors.cpp foreign.cpp generic_casters.cpp handles.cpp indexing.cpp jit.cpp
  kernels.cpp launching.cpp lifecycle.cpp module.cpp native.cpp pickling.cpp policies.cpp precompile.cpp
  producers.cpp scalars.cpp sharing.cpp stream_order.cpp tools.cpp view_base.cpp view_classes.cpp)
target_link_libraries(bindings PRIVATE pybind11::module)
set_target_properties(bindings PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(bindings PRIVATE -mcx16)
endif()

python_add_library(libpykokkos MODULE WITH_SOABI $<TARGET_OBJECTS:bindings>)
set_target_properties(libpykokkos PROPERTIES INSTALL_RPATH "$ORIGIN/lib;${kokkos_run_path}" LINKER_LANGUAGE CXX)
target_link_libraries(libpykokkos PRIVATE runtime)
install(TARGETS libpykokkos DESTINATION kokkos)
