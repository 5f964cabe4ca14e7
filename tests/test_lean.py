"""What compiles against the lean headers means what it does in Kokkos, which is the oracle."""

import ctypes

import numpy as np
import pytest

import kokkos
from support import COMPUTE_SPACES, to_numpy, to_view

SOURCE = r"""
KOKKOS_FUNCTION void probe(int64_t i, auto out, auto row, auto column, auto nan) {
#ifdef NEEDS_KOKKOS
  (void)out.span();
#endif
  out(0) = std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::Serial>;
#ifdef KOKKOS_ENABLE_OPENMP
  out(1) = std::is_same_v<Kokkos::DefaultHostExecutionSpace, Kokkos::OpenMP>;
  out(2) = std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::OpenMP>;
#endif
#if defined(KOKKOS_ENABLE_DEFAULT_DEVICE_TYPE_OPENMP)
  out(3) = 1;
#elif defined(KOKKOS_ENABLE_DEFAULT_DEVICE_TYPE_CUDA)
  out(3) = 2;
#endif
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
    for defines, headers in [([], "lean headers"), (["NEEDS_KOKKOS"], "Kokkos's headers")]:
        probe, out = kokkos.compile(SOURCE, defines=defines).probe, kokkos.array([11], space=space)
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


@pytest.mark.skipif(not kokkos.get_device_available("OpenMP"), reason="needs OpenMP")
def test_a_source_that_asks_for_openmp_finds_it():
    assert kokkos.compile("#ifdef _OPENMP\nint f() { return 1; }\n#endif").f() == 1
