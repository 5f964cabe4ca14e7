"""Kernels on the GPU among CuPy's and PyTorch's streams."""

import ctypes

import numpy as np
import pytest

import kokkos
from support import assert_equal, needs_cuda

pytestmark = needs_cuda
cp = pytest.importorskip("cupy")


@pytest.fixture(scope="module")
def lib():
    return kokkos.compile("""
    KOKKOS_FUNCTION void slowly_add(int64_t i, auto x, double value) {
    #ifdef __CUDA_ARCH__
      for (long long began = clock64(); clock64() - began < 200000000;) {}
    #endif
      x(i) += value;
    }""")


def test_a_launch_is_asynchronous_and_ordered(lib):
    x = kokkos.array([4], space=kokkos.CudaSpace)
    stream = cp.cuda.Stream(non_blocking=True)
    on_stream = kokkos.RangePolicy(4, space=kokkos.KokkosExecutionSpace_Cuda(stream))
    kokkos.parallel_for(4, lib.slowly_add, x, 1.0)
    kokkos.parallel_for(on_stream, lib.slowly_add, x, 2.0)
    assert not stream.done
    assert cp.from_dlpack(x).get().tolist() == [3] * 4


@pytest.mark.parametrize("own_stream", [False, True])
def test_cupys_stream_order_holds(lib, own_stream):
    kokkos.parallel_for(1, lib.slowly_add, cp.zeros(1), 1.0)
    with cp.cuda.Stream(non_blocking=True) if own_stream else cp.cuda.Stream.null as stream:
        for _ in range(2):
            x = cp.ones(4)
            kokkos.parallel_for(4, lib.slowly_add, x, 1.0)
            x *= 10
            pending = not stream.done
            assert x.get().tolist() == [20] * 4
    assert pending


def test_pytorchs_stream_order_holds(lib):
    torch = pytest.importorskip("torch")
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(2):
            x = torch.ones(4, dtype=torch.float64, device="cuda")
            kokkos.parallel_for(4, lib.slowly_add, x, 1.0)
            assert (x * 10).tolist() == [20] * 4


def test_the_host_waits_before_it_reads_managed_memory(lib):
    x = kokkos.array([4], space=kokkos.CudaUVMSpace)
    kokkos.parallel_for(4, lib.slowly_add, x, 1.0)
    assert x[3] == 1
    assert_equal(x, np.ones(4))


def test_memory_on_the_wrong_side_is_named(lib):
    with pytest.raises(
        TypeError, match="of slowly_add is in CudaSpace, but the launch runs on Serial"
    ):
        policy = kokkos.RangePolicy(1, space=kokkos.Serial)
        kokkos.parallel_for(policy, lib.slowly_add, cp.zeros(1), 1.0)
    with pytest.raises(TypeError, match="is in HostSpace, but the launch runs on Cuda"):
        policy = kokkos.RangePolicy(1, space=kokkos.Cuda)
        kokkos.parallel_for(policy, lib.slowly_add, np.zeros(1), 1.0)


def test_a_host_only_function_is_refused():
    lib = kokkos.compile("\nvoid f(int64_t i, auto x) { x(i) = 1; }")
    with pytest.raises(kokkos.CompileError, match="__host__"):
        kokkos.parallel_for(1, lib.f, cp.zeros(1))


def test_a_fault_on_the_device_is_an_exception(warm_sandbox):
    output = warm_sandbox.quiet("""
        lib = kokkos.compile(
            "KOKKOS_FUNCTION void f(int64_t i, double& s, auto x) { s += x(i << 40); }"
        )
        try:
            kokkos.parallel_reduce(9, lib.f, kokkos.array([1], space=kokkos.CudaSpace))
        except RuntimeError as error:
            print(error)
    """)
    assert "illegal" in output


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float32"])
def test_cupy_arguments_keep_their_type_and_strides(dtype):
    copy = kokkos.compile(
        "KOKKOS_FUNCTION void copy(int64_t i, int64_t j, auto to, auto from) {"
        "  to(i, j) = from(i, j);"
        "}"
    ).copy
    source = cp.asarray(np.random.default_rng(0).integers(0, 2, (9, 8)).astype(dtype))[::-2, 1:].T
    target = cp.zeros(source.shape)
    kokkos.parallel_for(source.shape, copy, target, source)
    np.testing.assert_array_equal(target.get(), source.get())


def test_more_tiles_than_a_grid_holds_are_refused():
    source = "KOKKOS_FUNCTION void count(int64_t i, int64_t& sum) { sum += 1; }"
    count = kokkos.compile(source, opt="par-tile=1, blocklevels=0").count
    for n in (2**31, 2**32, 2**32 + 5):
        with pytest.raises(ValueError, match="larger tile"):
            kokkos.parallel_reduce(n, count)
    assert kokkos.parallel_reduce(5, count) == 5


def test_an_error_that_another_library_left_is_not_ours(lib):
    x = kokkos.array([4], space=kokkos.CudaSpace)
    kokkos.parallel_for(4, lib.slowly_add, x, 1.0)
    with open("/proc/self/maps") as maps:
        runtimes = {line.split()[-1] for line in maps if "libcudart.so" in line}

    def leave_an_error():
        for path in runtimes:
            assert ctypes.CDLL(path).cudaSetDevice(9999) != 0

    assert runtimes
    leave_an_error()
    x[...] = 2
    leave_an_error()
    kokkos.parallel_for(4, lib.slowly_add, x, 1.0)
    for path in runtimes:  # PyTorch may have a runtime of its own, and would find it there.
        ctypes.CDLL(path).cudaGetLastError()
    assert_equal(x, np.full(4, 3.0))
