// A program that owns Kokkos and runs Python inside.

#include <pybind11/embed.h>

#include <cstdio>
#include <kokkos_jit/pybind11.hpp>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<double*, Kokkos::HostSpace> field("field", 3);
  {
    const pybind11::scoped_interpreter python;
    pybind11::globals()["field"] = field;
    pybind11::exec(
        "import kokkos; kept = kokkos.array([2]); field[1:] = 4; assert not kokkos.finalize()");
  }
  std::printf("%g %d\n", field(2), static_cast<int>(Kokkos::is_initialized()));
}
