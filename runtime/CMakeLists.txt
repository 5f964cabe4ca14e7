# Only these files see Kokkos's headers. With CUDA, that sends them through nvcc.
add_library(runtime_kokkos OBJECT host_threads.cpp lifecycle.cpp memory.cpp tools.cpp)
target_link_libraries(runtime_kokkos PRIVATE Kokkos::kokkoscore)

add_library(runtime STATIC
  $<TARGET_OBJECTS:runtime_kokkos>
  clients.cpp copy.cpp device_blocks.cpp execution.cpp free_memory.cpp host_movers.cpp plan.cpp
  replay.cpp shims.cpp startup.cpp subview.cpp transfer.cpp view.cpp view_type.cpp
  kernel/device_run.cpp kernel/diagnostics.cpp kernel/faults.cpp kernel/finite_check.cpp
  kernel/first_records.cpp kernel/function.cpp kernel/generate.cpp kernel/host_run.cpp
  kernel/launch.cpp kernel/recipe.cpp kernel/rewording.cpp kernel/schedule.cpp kernel/shield.cpp
  kernel/signature.cpp kernel/source.cpp kernel/specializer.cpp kernel/streaming.cpp
  kernel/supervisor.cpp kernel/tuner.cpp)
target_link_libraries(runtime PUBLIC jit INTERFACE $<LINK_ONLY:Kokkos::kokkoscore>)
set_source_files_properties(host_movers.cpp PROPERTIES COMPILE_OPTIONS -O3)

if("CUDA" IN_LIST Kokkos_DEVICES)
  target_sources(runtime_kokkos PRIVATE device_cuda_movers.cpp)
  set_source_files_properties(device_cuda_movers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(runtime PRIVATE device_cuda.cpp)
  target_link_libraries(runtime PRIVATE CUDA::cudart CUDA::cuda_driver)
else()
  target_sources(runtime PRIVATE device_none.cpp)
endif()
