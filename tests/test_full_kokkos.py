"""Kernels that need all of Kokkos: teams, pools, host functions and the Views they return."""

import gc
import signal
import weakref

import numpy as np
import pytest

import kokkos
from support import (
    BACKENDS,
    HAS_CUDA,
    INSTALLATION,
    assert_equal,
    needs_clang,
    needs_openmp,
    to_numpy,
    to_view,
)

on_every_backend = pytest.mark.parametrize("backend", BACKENDS, ids=lambda device: device.name)
SPACE = kokkos.DefaultMemorySpace


@pytest.fixture(scope="module")
def lib():
    return kokkos.compile("""
    #include <stdexcept>
    #include <tuple>

    // Reverses each row through scratch memory, and sums everything.
    template <class Team>
    KOKKOS_FUNCTION void reverse(const Team& team, double& total, auto x) {
      const int row = team.league_rank(), n = x.extent(1);
      auto* scratch = static_cast<double*>(team.team_scratch(0).get_shmem(n * sizeof(double)));
      double sum = 0;
      Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, n),
                              [&](int j, double& part) { part += scratch[j] = x(row, j); }, sum);
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, n),
                           [&](int j) { x(row, j) = scratch[n - 1 - j]; });
      Kokkos::single(Kokkos::PerTeam(team), [&] { total += sum; });
    }
    KOKKOS_FUNCTION void sizes(const auto& team, auto out) {
      out(team.league_rank()) = team.team_size();
    }

    KOKKOS_FUNCTION void draw(int64_t i, Kokkos::complex<double>& sum, auto pool, auto x,
                              Kokkos::complex<double> turn, auto tally) {
      auto generator = pool.get_state();
      x(i) = generator.drand();
      pool.free_state(generator);
      sum += turn * x(i);
      tally(0) += 1;
    }
    KOKKOS_FUNCTION void plain(int64_t i, auto x) { x(i) = i; }

    template <class V>
    void scale(V u, V scaled, int steps) {
      const Kokkos::MDRangePolicy<typename V::execution_space, Kokkos::Rank<2>> all(
          {0, 0}, {u.extent(0), u.extent(1)});
      Kokkos::parallel_for("scale", all,
                           KOKKOS_LAMBDA(int i, int j) { scaled(i, j) = steps * u(i, j); });
    }
    template <class V>
    auto solve(V u, int steps = 10) {
      V scaled("scaled", u.extent(0), u.extent(1));
      scale(u, scaled, steps);
      return std::tuple(scaled, Kokkos::subview(u, Kokkos::ALL, 1), Kokkos::pair(steps, u.label()));
    }

    auto echo(auto view) { return view; }
    int fail(Kokkos::View<const double*, Kokkos::HostSpace> x, int how) {
      if (how == 0) throw std::out_of_range("past the end");
      if (how == 1) throw std::invalid_argument("not that");
      if (how == 2) throw 42;
      if (how == 3) Kokkos::abort("gave up");
      return x.extent(0);
    }
    auto where(auto space) { return space.name(); }
    """)


@on_every_backend
def test_teams_with_scratch_memory(lib, backend):
    values = np.arange(7 * 300.0).reshape(7, 300)
    x = to_view(values, space=backend)
    policy = kokkos.TeamPolicy(7, kokkos.AUTO, scratch=300 * 8 + 16, space=backend)
    assert kokkos.parallel_reduce(policy, lib.reverse, x) == values.sum()
    assert_equal(x, values[:, ::-1])


def test_team_limits_are_exceptions(lib):
    out = kokkos.array([3], space=SPACE)
    kokkos.parallel_for(kokkos.TeamPolicy(3, 1), lib.sizes, out)
    assert_equal(out, np.ones(3))
    for options, what in [
        ({"team_size": 10**6}, "team_size"),
        ({"scratch": 2**30}, "scratch size of level 0"),
        ({"thread_scratch": (0, 2**31 - 1)}, "scratch size of level 1"),
        ({"vector_length": 2**20}, "vector_length"),
    ]:
        with pytest.raises(ValueError, match=f"{what} is .* the limit of"):
            kokkos.parallel_for(kokkos.TeamPolicy(3, **options), lib.sizes, out)


@on_every_backend
def test_an_automatic_team_size_fits_its_scratch_memory(lib, backend):
    out = kokkos.array([3], space=backend)
    policy = kokkos.TeamPolicy(3, thread_scratch=(0, 2**22), space=backend)
    kokkos.parallel_for(policy, lib.sizes, out)
    assert to_numpy(out).min() >= 1


@needs_openmp
def test_a_failure_in_a_host_team_is_an_exception(warm_sandbox):
    script = """
        import numpy as np
        kokkos.initialize(num_threads=4)
        lib = kokkos.compile('''
          KOKKOS_FUNCTION void f(const auto& team, int& sum, auto x, int quitter) {
            if (team.league_rank() == 5 && team.team_rank() == quitter) Kokkos::abort("gave up");
            int value = x(team.league_rank());
            team.team_barrier();
            team.team_broadcast(value, team.team_size() - 1);
            Kokkos::single(Kokkos::PerTeam(team), [&] { sum += value; });
          }''', opt="errctl=basic")
        for size in (1, 2, 4):
            policy = kokkos.TeamPolicy(20, size, space=kokkos.OpenMP)
            for n, quitter in [(20, 0), (20, size - 1), (7, -1), (20, -1)]:
                try:
                    print(kokkos.parallel_reduce(policy, lib.f, np.ones(n), quitter))
                except (RuntimeError, IndexError) as error:
                    print("aborted" if "gave up" in str(error) else type(error).__name__)
    """
    # Kokkos 3 first warns there of more threads than cores.
    lines = warm_sandbox.run(script).stdout.split()[-12:]
    assert lines == ["aborted", "aborted", "IndexError", "20"] * 3


@needs_openmp
def test_an_abort_in_the_users_own_region_is_shown(warm_sandbox):
    script = """
        import resource
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        kokkos.initialize(num_threads=2)
        kokkos.compile('''void f() {
          Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::OpenMP>(0, 4),
                               KOKKOS_LAMBDA(int) { Kokkos::abort("gave up"); });
        }''').f()
    """
    assert "gave up" in warm_sandbox.run(script, status=-signal.SIGABRT).stderr


@on_every_backend
def test_a_pool_has_a_state_for_every_thread(backend):
    source = """KOKKOS_FUNCTION void f(int64_t i, auto pool, auto x) {
      auto generator = pool.get_state();
      x(i) = generator.drand();
      pool.free_state(generator);
    }"""
    pool, x = kokkos.libpykokkos.RandomPool(64, backend, 1, 1), kokkos.array([999], space=backend)
    kokkos.parallel_for(999, kokkos.compile(source, opt="errctl=basic").f, pool, x)
    assert len(np.unique(to_numpy(x))) == 999


def test_pools_complex_numbers_and_other_kinds_of_view(lib):
    x = kokkos.array([10_000], space=SPACE, dynamic=True)
    tally = kokkos.array([1], dtype="int32", space=SPACE, trait=kokkos.Atomic)
    pool = kokkos.random_pool(64, kokkos.DefaultExecutionSpace, seed=1)
    total = kokkos.parallel_reduce(10_000, lib.draw, pool, x, 2j, tally)
    first = to_numpy(x)
    assert total == pytest.approx(2j * first.sum())
    assert 0.48 < first.mean() < 0.52
    kokkos.parallel_reduce(10_000, lib.draw, pool, x, 2j, tally)
    assert len(np.unique([first, to_numpy(x)])) == 20_000
    assert to_numpy(tally) == 20_000
    with pytest.raises(TypeError, match=r"is a pool for .* runs on Serial"):
        policy = kokkos.RangePolicy(1, space=kokkos.Serial)
        kokkos.parallel_reduce(policy, lib.draw, pool, x, 2j, tally)


def test_a_loop_body_stands_beside_host_functions(lib):
    x = kokkos.array([3], space=SPACE)
    kokkos.parallel_for(3, lib.plain, x)
    assert_equal(x, np.arange(3.0))


@pytest.mark.skipif(INSTALLATION["kokkos_version"] >= "5.1", reason="it holds to its limit")
def test_a_host_team_has_more_scratch_than_kokkos_states():
    source = """void f(const auto& team, int64_t& sum, int n) {
        auto* bytes = static_cast<char*>(team.team_scratch(0).get_shmem(n));
        for (int i = 0; i < n; ++i) sum += bytes[i] = 1; }"""
    policy = kokkos.TeamPolicy(3, 1, scratch=40960, space=kokkos.Serial)
    assert kokkos.parallel_reduce(policy, kokkos.compile(source).f, 40960) == 3 * 40960


def test_kokkoss_containers_are_linked():
    lib = kokkos.compile("""#include <Kokkos_UnorderedMap.hpp>
        int f() {
          Kokkos::UnorderedMap<int, int, Kokkos::Serial> map(8);
          map.insert(1, 2);
          return map.size();
        }""")
    assert lib.f() == 1


def test_spaces_and_layouts_are_template_arguments():
    lib = kokkos.compile("""
        template <class Space> std::string name() { return Space::name(); }
        template <class L> bool left() { return std::is_same_v<L, Kokkos::LayoutLeft>; }""")
    assert [lib.name[backend]() for backend in BACKENDS] == [backend.name for backend in BACKENDS]
    assert (lib.name[kokkos.HostSpace](), lib.left[kokkos.LayoutLeft]()) == ("Host", True)
    if kokkos.get_device_available("OpenMP"):
        assert lib.name[kokkos.OpenMP]() == "OpenMP"


def test_a_host_function_launches_kernels_and_returns_views(lib):
    values = np.arange(12.0).reshape(4, 3)
    u = to_view(values, space=SPACE, layout=kokkos.LayoutRight, label="u")
    scaled, column, rest = lib.solve(u)
    assert (scaled.label, scaled.space, rest) == ("scaled", SPACE, (10, "u"))
    del u
    gc.collect()
    assert_equal(scaled, 10 * values)
    assert_equal(column, values[:, 1])


@needs_clang
@needs_openmp
@pytest.mark.skipif(HAS_CUDA, reason="nvcc compiles it")
def test_a_headers_parallel_region_is_optimized_only_once(warm_sandbox):
    (warm_sandbox.folder / "own.hpp").write_text("""inline int count(int n) {
        int total;
        Kokkos::parallel_reduce(n, [](int, int& sum) { ++sum; }, total);
        return total;
    }""")
    source = '#include "own.hpp"\nint f(int n) { return count(n); }'
    script = f"print(kokkos.compile({source!r}, include_dirs='.').f(7))"
    result = warm_sandbox.run(script, LOG="debug")
    assert (result.stdout, "ld.lld" in result.stderr) == ("7\n", False)


@needs_clang
def test_a_template_takes_keywords(lib):
    u = kokkos.array([1, 2], space=SPACE, layout=kokkos.LayoutRight)
    assert lib.solve(u, steps=50)[2][0] == 50
    with pytest.raises(OverflowError, match="'steps'"):
        lib.solve(u, steps=2**40)


def test_a_returned_view_shares_ownership_and_constness(lib):
    array = np.arange(3.0)
    array.flags.writeable = False
    alive = weakref.ref(array)
    view = lib.echo(array)
    del array
    assert view.readonly
    assert list(view) == [0, 1, 2]
    del view
    assert alive() is None
    with pytest.raises(TypeError, match="negative stride"):
        lib.echo(np.zeros(3)[::-1])


def test_cpp_exceptions_become_pythons(lib):
    expected = [(IndexError, "past the end"), (ValueError, "not that"), (RuntimeError, "no std::"),
                (RuntimeError, "gave up")]  # fmt: skip
    for how, (error, text) in enumerate(expected):
        with pytest.raises(error, match=text):
            lib.fail(np.zeros(2), how)
    assert lib.fail(np.zeros(2), 9) == 2


def test_execution_spaces_are_arguments(lib):
    assert lib.where(kokkos.Serial) == lib.where(kokkos.KokkosExecutionSpace_Serial()) == "Serial"


@pytest.mark.skipif(HAS_CUDA, reason="a device cannot throw")
def test_an_exception_in_a_loop_reaches_the_caller():
    lib = kokkos.compile("""
        #include <stdexcept>
        void check(int64_t i) { if (i % 7 == 6) throw std::runtime_error("unlucky"); }""")
    with pytest.raises(RuntimeError, match="unlucky"):
        kokkos.parallel_for(100, lib.check)
