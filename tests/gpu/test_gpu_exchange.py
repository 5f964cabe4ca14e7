"""CuPy, PyTorch and JAX on the GPU: aliases, and the order of work across streams."""

import os
from types import SimpleNamespace

import numpy as np
import pytest

import kokkos
from support import DTYPES, assert_equal, needs_cuda, slowly_set, to_view

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
pytestmark = needs_cuda
cp = pytest.importorskip("cupy")
VALUES = np.arange(24.0).reshape(2, 3, 4)


class OnlyInterface:
    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


def our_stream():
    handle = kokkos.array([1], space=kokkos.CudaSpace).__cuda_array_interface__["stream"]
    return cp.cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, handle)))


@pytest.mark.parametrize("space", [kokkos.CudaSpace, kokkos.CudaUVMSpace], ids=str)
@pytest.mark.parametrize("convert", [cp.asarray, cp.from_dlpack])
def test_cupy_aliases_a_view(convert, space):
    view = to_view(VALUES, space=space)
    assert view.layout == kokkos.LayoutLeft
    convert(view[:, 1:, ::2])[...] = -1
    expected = VALUES.copy()
    expected[:, 1:, ::2] = -1
    assert_equal(view, expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("disguise", [lambda a: a, OnlyInterface])
def test_cupy_arrays_of_any_rank_are_wrapped(disguise, dtype):
    for rank in range(9):
        array = cp.zeros((2,) * rank, dtype).T
        view = kokkos.array(disguise(array))
        assert (view.space, view.strides, view.readonly) == (kokkos.CudaSpace, array.strides, False)
        kokkos.deep_copy(view, 1)
        assert array.get().all()


def test_strided_and_managed_cupy_arrays():
    assert_equal(kokkos.array(cp.asarray(VALUES)[::-1, :, 1::2]), VALUES[::-1, :, 1::2])
    managed = cp.ndarray((3,), "f8", cp.cuda.malloc_managed(24))
    managed[...] = 2
    view = kokkos.array(managed)
    assert (view.memory_kind, view[1]) == ("cuda:managed", 2)
    with pytest.raises(ValueError, match="deep_copy"):
        kokkos.array(cp.zeros(2), space=kokkos.HostSpace)
    assert kokkos.array(OnlyInterface(managed, data=(managed.data.ptr, True))).readonly


@pytest.mark.parametrize("space", [kokkos.CudaUVMSpace, kokkos.CudaHostPinnedSpace], ids=str)
def test_numpy_takes_memory_that_the_host_can_read(space):
    view = to_view(VALUES, space=space)
    assert np.shares_memory(np.from_dlpack(view), np.asarray(view))


def test_numpy_gets_device_memory_only_as_a_copy():
    view = to_view(VALUES, space=kokkos.CudaSpace)
    assert np.array_equal(np.from_dlpack(view, device="cpu"), VALUES)
    with pytest.raises(BufferError, match="copy"):
        np.from_dlpack(view, device="cpu", copy=False)
    with pytest.raises(ValueError, match="stream 0"):
        view.__dlpack__(stream=0)
    assert "CudaSpace" in repr(view)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("dtype", ["float64", "bfloat16", "float16", "bool", "complex64"])
def test_pytorch_both_ways(dtype, device):
    torch = pytest.importorskip("torch")
    tensor = torch.zeros((2, 3, 4), dtype=getattr(torch, dtype), device=device).permute(2, 0, 1)
    view = kokkos.array(tensor, dtype=tensor.dtype)
    kokkos.deep_copy(view[1], 1)
    back = torch.from_dlpack(view)
    assert (back.data_ptr(), back.stride()) == (tensor.data_ptr(), tensor.stride())
    assert tensor.bool().sum() == 6


def test_jax_both_ways():
    jnp = pytest.importorskip("jax.numpy")
    view = kokkos.array(jnp.asarray(VALUES, "float32"))
    assert (view.space, view.readonly) == (kokkos.CudaSpace, True)
    assert_equal(view, VALUES.astype("float32"))
    ours = to_view(VALUES.astype("float32"), space=kokkos.CudaSpace, layout=kokkos.LayoutRight)
    assert np.array_equal(jnp.from_dlpack(ours), VALUES)


@pytest.mark.parametrize("disguise", [lambda a: a, OnlyInterface])
def test_our_stream_waits_for_a_producers(disguise):
    array, seen = cp.zeros(4), cp.zeros(4)
    ours, theirs = our_stream(), cp.cuda.Stream(non_blocking=True)
    cp.copyto(seen, array)
    cp.cuda.runtime.deviceSynchronize()
    with theirs:
        slowly_set(array, 5)
        view = kokkos.array(disguise(array))
    assert not theirs.done
    with ours:
        cp.copyto(seen, array)
    ours.synchronize()
    assert seen.get().tolist() == [5] * 4
    assert_equal(view, np.full(4, 5.0))


@pytest.mark.parametrize("convert", [cp.asarray, cp.from_dlpack])
def test_a_consumers_stream_waits_for_ours(convert):
    view = kokkos.array([4], space=kokkos.CudaSpace)
    alias, theirs = cp.asarray(view), cp.cuda.Stream(non_blocking=True)
    with our_stream():
        slowly_set(alias, 6)
    with theirs:
        assert convert(view).get(stream=theirs).tolist() == [6] * 4


def test_deep_copy_waits_for_any_stream():
    view = kokkos.array([4], space=kokkos.CudaSpace)
    alias = cp.asarray(view)
    with cp.cuda.Stream(non_blocking=True):
        slowly_set(alias, 7)
    assert_equal(view, np.full(4, 7.0))


def test_an_execution_space_from_a_stream():
    stream = cp.cuda.Stream(non_blocking=True)
    for space in map(kokkos.KokkosExecutionSpace_Cuda, (stream, stream.ptr)):
        with stream:
            slowly_set(cp.zeros(1), 1)
        space.fence()
        assert stream.done


def test_without_a_gpu_import_works_and_use_raises(sandbox):
    result = sandbox.run("kokkos.array([2])", env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert "RuntimeError: this Kokkos was built for CUDA and needs a GPU" in result.stderr


def test_a_forked_child_is_refused_the_gpu(warm_sandbox):
    script = """
        view = kokkos.array([2], space=kokkos.CudaSpace)
        if os.fork() == 0:
            try:
                kokkos.deep_copy(view, 1)
            except RuntimeError as error:
                print("spawn" in str(error), flush=True)
        else:
            print(os.wait()[1])
    """
    assert warm_sandbox.quiet(script, env={"PYTHONWARNINGS": "ignore"}).split() == ["True", "0"]


def test_a_fault_that_nobody_waited_for_does_not_abort(warm_sandbox):
    result = warm_sandbox.run("""
        lib = kokkos.compile("KOKKOS_FUNCTION void f(int64_t i, auto x) { x(i << 40) = 1; }")
        view = kokkos.array([1], space=kokkos.CudaSpace)
        kokkos.parallel_for(9, lib.f, view)
        del view
        kokkos.finalize()
    """)
    assert "illegal" in result.stderr


def test_a_direct_call_waits_before_it_reads_managed_memory():
    lib = kokkos.compile("""
        KOKKOS_FUNCTION void slow(int64_t i, auto x) {
        #ifdef __CUDA_ARCH__
          for (long long began = clock64(); clock64() - began < 200000000;) {}
        #endif
          x(i) += 1;
        }
        double first(auto x) { return x(0); }""")
    view = kokkos.array([1], space=kokkos.CudaUVMSpace)
    for count in (1, 2):
        kokkos.parallel_for(1, lib.slow, view)
        assert lib.first(view) == count


@pytest.mark.parametrize("order", "CF")
def test_large_copies_cross_the_bus_in_pieces(order):
    values = np.random.default_rng(0).integers(0, 250, (5003, 5501), "uint8")
    view = kokkos.array(values.shape, dtype="uint8", space=kokkos.CudaSpace, order=order)
    kokkos.deep_copy(view, values)
    assert np.array_equal(cp.asarray(view).get(), values)
    assert_equal(view, values)


def test_freed_memory_is_reused_only_after_its_last_user():
    view = kokkos.array([4], space=kokkos.CudaSpace)
    address = view.__cuda_array_interface__["data"][0]
    with cp.cuda.Stream(non_blocking=True):
        slowly_set(cp.asarray(view), 9)
    del view
    again = kokkos.array([4], space=kokkos.CudaSpace)
    assert again.__cuda_array_interface__["data"][0] == address
    assert_equal(again, np.zeros(4))


def test_tensors_that_are_more_than_their_data_are_refused():
    torch = pytest.importorskip("torch")
    plain = torch.ones(2, dtype=torch.complex64, device="cuda")
    for tensor in (plain.conj(), plain.conj().imag, plain.clone().requires_grad_()):
        with pytest.raises(BufferError):
            kokkos.array(tensor)
