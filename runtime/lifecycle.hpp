// Starting and ending Kokkos, and what this build of it has.
//
// The caller keeps `initialize` and `finalize` from overlapping with anything else.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/tables.hpp"

namespace kokkos_jit {

// False if Kokkos was running already; one that someone else started is adopted. Throws after
// `finalize`, and for a flag or variable that Kokkos would abort on.
bool initialize(const std::vector<std::string>& command_line);
// False unless we started Kokkos and it is running: an adopted one is its owner's to end.
bool finalize();

bool is_initialized();
bool is_finalized();
// Whether `initialize` has run and Kokkos has not ended since.
bool is_running();
bool owns_kokkos();
// False also where Kokkos's calls would abort: when it has a GPU that this process cannot use.
bool kokkos_is_usable();
// The same after waiting for the GPU, which brings out a fault that Kokkos would abort on. The
// fault is logged.
bool kokkos_survives_a_fence() noexcept;

int host_threads();
// False for a Kokkos that was built for programs with a single thread.
bool allows_threads();

bool is_available(Backend backend);
Backend default_backend();
Backend default_host_backend();
int openmp_version();  // -1 without that back end
std::string_view view_hooks();
const void* kokkos_identity();
std::string kokkos_configuration();

}  // namespace kokkos_jit
