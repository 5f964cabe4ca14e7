"""What compiles against the lean headers means what it does in Kokkos, which is the oracle."""

import ctypes

import numpy as np
import pytest

import kokkos
from support import COMPUTE_SPACES, explained, needs_openmp, to_numpy, to_view

SOURCE = r"""
KOKKOS_FUNCTION void probe(int64_t i, auto out, auto row, auto column, auto nan) {
  out(0) = std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::Serial>;
#ifdef KOKKOS_ENABLE_OPENMP
  out(1) = std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::OpenMP>;
  out(2) = std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::OpenMP>;
#endif
  out(3) = Kokkos::pow(1.1f, 3) + Kokkos::min(Kokkos::sqrt(2.0), +Kokkos::numbers::pi);
#ifdef KOKKOS_IF_ON_HOST
  KOKKOS_IF_ON_HOST((const int a = 1, b = 2; out(4) = a + b;))
  KOKKOS_IF_ON_DEVICE(out(4) = 4;)
#endif
  out(5) = row.stride(0);
  out(6) = column.stride(1);
#if KOKKOS_VERSION >= 40200
  out(7) = out(8) = nan(0);
  Kokkos::atomic_min(&out(7), 1.0);
  Kokkos::atomic_max(&out(8), 1.0);
  Kokkos::atomic_min(&out(9), nan(0));
  Kokkos::atomic_max(&out(10), nan(0));
  Kokkos::printf("100%%\n");
  Kokkos::printf("%d%%\n", 100);
#endif
}"""


@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=lambda space: space.name)
def test_both_kinds_of_header_give_the_same_answers(space, capfd):
    row = kokkos.array([4, 10], space=space, layout=kokkos.LayoutRight)[1:2, :3]
    column = kokkos.array([10, 4], space=space, layout=kokkos.LayoutLeft)[:3, 1:2]
    nan = to_view(np.array([np.nan]), space=space)
    answers, printed = [], []
    for choice, headers in [("auto", "lean headers"), ("full", "Kokkos's headers")]:
        probe = kokkos.compile(SOURCE, opt={"headers": choice}).probe
        out = kokkos.array([11], space=space)
        kokkos.parallel_for(1, probe, out, row, column, nan)
        kokkos.fence()
        ctypes.CDLL(None).fflush(None)
        assert headers in probe.explain()
        answers.append(to_numpy(out))
        printed.append(capfd.readouterr().out)
    np.testing.assert_array_equal(*answers)
    assert printed[0] == printed[1]


def test_a_stride_beyond_the_rank_reads_no_memory():
    source = "KOKKOS_FUNCTION void f(int64_t i, int64_t& sum, auto x) { sum += x.stride(7); }"
    assert kokkos.parallel_reduce(1, kokkos.compile(source).f, np.zeros(4)[::2]) == 0


@needs_openmp
def test_a_source_that_asks_for_openmp_finds_it():
    assert kokkos.compile("#ifdef _OPENMP\nint f() { return 1; }\n#endif").f() == 1


@needs_openmp
def test_a_pragma_in_a_header_is_obeyed(tmp_path):
    (tmp_path / "add.hpp").write_text(
        "inline void add(double& a) {\n#pragma omp atomic\na += 1;\n}"
    )
    source = '#include "add.hpp"\nvoid f(int64_t i, auto y, auto at) { add(y(at(i))); }'
    f, n = kokkos.compile(source, include_dirs=tmp_path).f, 1 << 22
    for _ in range(5):
        y = np.zeros(1)
        kokkos.parallel_for(n, f, y, np.zeros(n, "i1"))
        assert y[0] == n


DETECTOR = """
template <class T, class = void> constexpr bool has_space = false;
template <class T> constexpr bool has_space<T, std::void_t<typename T::execution_space>> = true;
"""


@pytest.mark.parametrize("place", ["source", "header"])
@pytest.mark.parametrize(
    ("head", "question"),
    [
        ("", "requires { y.span(); }"),
        (DETECTOR, "has_space<decltype(y)>"),
        ("", "!std::is_trivially_copyable_v<decltype(y)>"),
        ("#ifdef KOKKOS_ASSERT\n#define YES 1\n#else\n#define YES 0\n#endif", "YES"),
        ("#ifdef INT_MAX\n#define YES 1\n#else\n#define YES 0\n#endif", "YES"),
        ("#if 1 && \\ \r\n defined(INT_MAX)\n#define YES 1\n#else\n#define YES 0\n#endif", "YES"),
        ("int rank(...) { return 0; }", "rank(y)"),
    ],
    ids=["requires", "detector", "trait", "Kokkos's macro", "C's macro", "continued", "lookup"],
)
def test_a_source_that_asks_gets_kokkoss_answer(tmp_path, place, head, question):
    text = f"{head}\nvoid f(int64_t i, auto y) {{ y(i) = {question}; }}"
    (tmp_path / "asks.hpp").write_text(text)
    source, y = text if place == "source" else '#include "asks.hpp"', np.zeros(1)
    kokkos.parallel_for(1, kokkos.compile(source, include_dirs=tmp_path).f, y)
    assert y[0] == 1


def test_a_plain_header_keeps_the_lean_route(tmp_path):
    (tmp_path / "plain.hpp").write_text("""#pragma once
        #include <cmath>
        // It requires nothing, and a "typeid" in a comment or a string asks nothing.
        namespace physics { KOKKOS_INLINE_FUNCTION double root(double x) { return std::sqrt(x); } }
        """)
    source = '#include "plain.hpp"\nvoid f(int64_t i, auto y) { y(i) = physics::root(y(i)); }'
    f, y = kokkos.compile(source, include_dirs=tmp_path).f, np.full(1, 9.0)
    kokkos.parallel_for(1, f, y)
    assert (y[0], explained(f, "variant")) == (3, "general")
    assert "lean headers" in f.explain()
