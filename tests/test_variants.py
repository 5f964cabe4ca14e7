"""A variant gives the bits of the general code, and keeps its state."""

import ctypes
import platform
from pathlib import Path

import numpy as np
import pytest

import kokkos
from support import COMPUTE_SPACES, HAS_CUDA, explained, needs_clang, needs_cuda, to_numpy, to_view

SPACE = kokkos.DefaultMemorySpace
HOT = 1 << 18
in_every_space = pytest.mark.parametrize("space", COMPUTE_SPACES, ids=lambda space: space.name)


def until_hot(function, *arguments, space=kokkos.HostSpace):
    """What each of several launches leaves in its first argument, a View."""
    results = []
    for _ in range(5):
        out = kokkos.array([HOT], space=space)
        kokkos.parallel_for(HOT, function, out, *arguments)
        results.append(to_numpy(out))
        kokkos.jit.wait()
    return results


@in_every_space
@pytest.mark.parametrize(
    ("expression", "n"),
    [
        ("Kokkos::floor(1 + 0 * x(i) - 0.1 * n)", 10),
        ("x(i) * 0.3 * (n > 2 ? x(i) : 1) + x(i)", 1),
        ("Kokkos::pow(x(i), n)", 2),
        ("Kokkos::pow(1.0 * n, x(i))", 8),
        ("x(i) + Kokkos::exp(0.37 * n) * Kokkos::tgamma(0.7f * n)", 9),
    ],
)
def test_a_folded_integer_changes_no_bit(expression, n, space, host_compiler):
    source = f"KOKKOS_FUNCTION void f(int64_t i, auto y, auto x, int n) {{ y(i) = {expression}; }}"
    f, x = kokkos.compile(source).f, to_view(np.random.default_rng(0).random(HOT), space=space)
    first, *_, last = until_hot(f, x, n, space=space)
    assert np.array_equal(first, last)
    if host_compiler == "clang" and not HAS_CUDA:
        assert f"= {n}" in explained(f, "variant")


@pytest.mark.skipif(
    platform.machine() == "x86_64" and " fma " not in Path("/proc/cpuinfo").read_text(),
    reason="this processor cannot fuse",
)
@in_every_space
def test_fusing_has_a_switch(space, host_compiler):
    source = "KOKKOS_FUNCTION void f(int64_t i, auto x) { x(0) = x(0) * x(1) + x(2); }"
    for fma, rest in [(True, 2.0**-54), (False, 0)]:
        x = to_view(np.array([0.1, 10, -1]), space=space)
        kokkos.parallel_for(1, kokkos.compile(source, opt={"fma": fma}).f, x)
        assert to_numpy(x)[0] == rest


@pytest.mark.parametrize(
    "source",
    [
        "void f(int64_t i, auto y) { static int calls; if (i == 0) y(0) = ++calls; }",
        "int calls;\nvoid f(int64_t i, auto y) { if (i == 0) y(0) = ++calls; }",
        "void f(int64_t i, auto y) { thread_local int calls; if (i == 0) y(0) = ++calls; }",
        "template <class T> struct Count { static inline T calls; };\n"
        "void f(int64_t i, auto y) { if (i == 0) y(0) = ++Count<int>::calls; }",
    ],
    ids=["static", "global", "thread_local", "member"],
)
def test_state_lasts_when_a_kernel_gets_hot(source, host_compiler):
    f = kokkos.compile(source).f
    assert [y[0] for y in until_hot(f)] == [1, 2, 3, 4, 5]
    assert explained(f, "variant").startswith("general, since it has variables")


@needs_cuda
def test_a_devices_state_lasts_too():
    source = """__device__ int calls;
        __device__ void f(int64_t i, auto y) { if (i == 0) y(0) = ++calls; }"""
    assert [y[0] for y in until_hot(kokkos.compile(source).f, space=SPACE)] == [1, 2, 3, 4, 5]


def test_a_constant_table_is_no_state(host_compiler):
    f = kokkos.compile("""void f(int64_t i, auto y, int n) {
        static const double table[] = {1, 5, 2, 7}; y(i) = table[(i + n) % 4]; }""").f
    assert until_hot(f, 1)[-1][0] == 5
    assert "= 1" in explained(f, "variant")


def test_two_maps_of_one_file_overlap(tmp_path):
    f = kokkos.compile("void f(int64_t i, auto x, auto y) { x(i) = 1; y(i) = 2; x(i) += 5; }").f
    until_hot(f, np.zeros(HOT))
    assert "do not overlap" in explained(f, "variant")
    x, y = (np.memmap(tmp_path / "file", "f8", mode, shape=HOT) for mode in ("w+", "r+"))
    by_address = np.ctypeslib.as_array((ctypes.c_double * HOT).from_address(y.ctypes.data))
    for pair in [(x, y), (kokkos.array(x), kokkos.array(y)), (x, by_address)]:
        for _ in range(5):
            kokkos.parallel_for(HOT, f, *pair)
            assert set(x) == {7}
            kokkos.jit.wait()


def test_lanes_leave_a_product_finite():
    f = kokkos.compile("void f(int64_t i, double& product, auto x) { product *= x(i); }").f
    x = np.tile([2.0, 0.5], 50_000)
    assert kokkos.parallel_reduce(len(x), f, x, reducer=kokkos.Prod) == 1


def test_a_sum_does_not_depend_on_how_long_it_takes():
    f = kokkos.compile("""#include <unistd.h>
        void f(int64_t i, float& sum, auto x, auto pause) {
          if (pause(i) > 0) usleep(pause(i));
          sum += x(i);
        }""").f
    rng = np.random.default_rng(0)
    x, sums = rng.standard_normal(100_003).astype("f4"), set()
    for count in (0, 3, 9, 20):
        pause = np.zeros(len(x), "i4")
        pause[rng.integers(0, len(x), count)] = 5000
        sums.add(kokkos.parallel_reduce(len(x), f, x, pause))
        kokkos.jit.wait()
    assert len(sums) == 1


CHAINS = """
KOKKOS_FUNCTION double row(int64_t i, auto a, auto x) {
  double sum = 0;
  for (int j = 0; j < a.extent_int(1); ++j) sum += a(i, j) * x(j);
  return sum;
}
KOKKOS_FUNCTION void rows(int64_t i, auto a, auto x, auto y) { y(i) += row(i, a, x); }
KOKKOS_FUNCTION void running(int64_t i, double& sum, bool final, auto a, auto x, auto y) {
  sum += row(i, a, x);
  if (final) y(i) = sum;
}
KOKKOS_FUNCTION void relax(int64_t n, auto a, auto x) {
  for (int i = 0; i < a.extent_int(0); ++i) {
    double sum = 0;
    for (int j = 0; j < a.extent_int(1); ++j) sum += a(i, j) * x(n, j);
    x(n, i) = sum;
  }
}"""


@pytest.mark.parametrize("name", ["rows", "running", "relax"])
def test_a_variant_runs_inner_chains_side_by_side_with_the_same_result(name):
    rng, function = np.random.default_rng(4), kokkos.compile(CHAINS)[name]
    shapes = [(43, 43), (90_001, 43)] if name == "relax" else [(90_005, 43), 43, 90_005]
    arrays = [rng.random(shape) / 20 for shape in shapes]
    launch = kokkos.parallel_scan if name == "running" else kokkos.parallel_for
    results = []
    for _ in range(5):
        views = [to_view(values, space=SPACE) for values in arrays]
        launch(len(views[-1]), function, *views)
        results.append(to_numpy(views[-1]))
        kokkos.jit.wait()
    assert "do not overlap" in explained(function, "variant")
    assert np.array_equal(results[0], results[-1])
    a, x, y = arrays[0], arrays[1], arrays[-1]
    if name == "relax":
        for i in range(len(a)):
            y[:, i] = x @ a[i]
    expected = y + a @ x if name == "rows" else np.cumsum(a @ x) if name == "running" else y
    np.testing.assert_allclose(results[-1], expected)


@needs_clang
@pytest.mark.parametrize("jam", [True, False])
def test_the_jamming_pass_has_a_switch(jam):
    rows = kokkos.compile(CHAINS, opt={"jam": jam}).rows
    a, x, y = np.ones((90_005, 43)), np.ones(43), np.zeros(90_005)
    for _ in range(5):
        kokkos.parallel_for(len(y), rows, a, x, y)
        kokkos.jit.wait()
    assert set(y) == {5 * 43}
    assert ("jammed" in rows.explain()) == jam


def test_chains_that_feed_each_other_stay_in_order():
    lib = kokkos.compile("""
    double swapped(int steps, int n) {
      double u[64], v[64], *p = u, *q = v;
      for (int k = 0; k < 64; ++k) u[k] = v[k] = k;
      for (int t = 0; t < steps; ++t) {
        double sum = 0;
        for (int k = 0; k < n; ++k) sum += p[k] * 0.01;
        q[t] = sum;
        double* old = p;
        p = q, q = old;
      }
      return p[steps - 1];
    }
    double strided(int steps, int n, int stride) {
      double u[64], v[64];
      for (int k = 0; k < 64; ++k) u[k] = v[k] = k;
      for (int t = 0; t < steps; ++t) {
        double sum = v[t * stride];
        for (int k = 0; k < n; ++k) sum = sum * 0.99 + u[k];
        v[t * stride] = sum;
      }
      return v[0];
    }""")
    p, q, total = np.arange(64.0), np.arange(64.0), 0.0
    for t in range(40):
        q[t] = p[:50].sum() * 0.01
        p, q = q, p
        total = np.polyval([total, *range(50)], 0.99)
    assert (lib.swapped(40, 50), lib.strided(40, 50, 0)) == pytest.approx((p[39], total))
