"""GPU work is ordered with every producer's, and its memory lives for as long as it runs."""

import gc
import os
import subprocess
import threading
import weakref

import numpy as np
import pytest

import kokkos
from support import assert_equal, needs_cuda, slowly_set, to_view

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
pytestmark = needs_cuda
cp = pytest.importorskip("cupy")


@pytest.fixture(scope="module")
def lib():
    return kokkos.compile("""
    KOKKOS_FUNCTION void slow(int64_t i, auto from, auto to) {
    #ifdef __CUDA_ARCH__
      for (long long began = clock64(); clock64() - began < 200000000;) {}
    #endif
      to(i) = from(i);
    }
    KOKKOS_FUNCTION void add(int64_t i, double& sum, auto x) { sum += x(i); }""")


def twice(test):
    """The first round compiles, and a wait for the compiler would hide a missing one."""
    return pytest.mark.parametrize("value", [1.0, 2.0])(test)


def on_gpu(value):
    return to_view(np.full(64, value), space=kokkos.CudaSpace)


@twice
@pytest.mark.parametrize("read", ["sum", "reduce", "element", "copy", "cupy"])
def test_a_value_sees_the_launches_on_other_instances(lib, read, value):
    stream, view = cp.cuda.Stream(non_blocking=True), on_gpu(0.0)
    policy = kokkos.RangePolicy(64, space=kokkos.KokkosExecutionSpace_Cuda(stream))
    source = on_gpu(value)
    kokkos.parallel_for(policy, lib.slow, source, view)
    total = {
        "sum": view.sum,
        "reduce": lambda: kokkos.parallel_reduce(64, lib.add, view),
        "element": lambda: 64 * view[:1].create_mirror_view()[0],
        "copy": lambda: view.astype("float32").create_mirror_view().sum(),
        "cupy": lambda: cp.asarray(view).sum().get(),
    }[read]()
    assert total == 64 * value


@twice
@pytest.mark.parametrize("origin", ["wrapped", "part of a wrapped one", "exported"])
def test_shared_memory_is_ordered_at_each_launch(lib, origin, value):
    view = on_gpu(0.0) if origin == "exported" else None
    array = cp.zeros(64) if view is None else cp.asarray(view)
    view = kokkos.array(array) if view is None else view
    view = view[:] if origin.startswith("part") else view
    source = on_gpu(5 * value)
    cp.cuda.runtime.deviceSynchronize()
    with cp.cuda.Stream(non_blocking=True):
        slowly_set(array, value)
        assert kokkos.parallel_reduce(64, lib.add, view) == 64 * value
        kokkos.parallel_for(64, lib.slow, source, view)
        assert array.sum().get() == 320 * value


@twice
def test_a_wrapped_tensor_is_ordered_too(lib, value):
    torch = pytest.importorskip("torch")
    tensor = torch.zeros(64, dtype=torch.float64, device="cuda")
    view, source = kokkos.array(tensor), on_gpu(5 * value)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        tensor.fill_(value)
        assert view.sum() == 64 * value
        kokkos.parallel_for(64, lib.slow, source, view)
        assert tensor.sum().item() == 320 * value


@twice
@pytest.mark.parametrize("wrap", [lambda a: a, kokkos.array], ids=["bare", "wrapped"])
def test_jax_does_not_get_its_memory_back_too_soon(lib, wrap, value):
    jnp = pytest.importorskip("jax.numpy")
    out = on_gpu(0.0)
    kokkos.parallel_for(64, lib.slow, wrap(jnp.ones(64) * value), out)
    litter = [(jnp.ones(64) * 7).block_until_ready() for _ in range(8)]
    assert_equal(out, np.full(64, value))
    assert litter[0][0] == 7


@pytest.mark.parametrize("space", [kokkos.CudaUVMSpace, kokkos.CudaHostPinnedSpace], ids=str)
def test_pytorch_takes_managed_and_pinned_memory(space):
    torch = pytest.importorskip("torch")
    view = kokkos.array([4], space=space)
    torch.from_dlpack(view).fill_(3)
    torch.from_dlpack(view.__dlpack__(dl_device=(2, 0), stream=1)).add_(1)
    assert_equal(view, np.full(4, 4.0))


def test_managed_memory_may_exceed_the_hosts_free_memory(warm_sandbox):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    (warm_sandbox.folder / "meminfo").write_text("MemAvailable: 1000 kB\n")
    prefix = [*private, 'mount --bind meminfo /proc/meminfo && exec "$@"', "sh"]
    if subprocess.run([*prefix, "true"], cwd=warm_sandbox.folder).returncode != 0:
        pytest.skip("needs a mount namespace")
    script = """
        print(kokkos.array([2**24], space=kokkos.CudaUVMSpace).nbytes)
        kokkos.array([2**24])
    """
    result = warm_sandbox.run(script, prefix=prefix, status=1)
    assert (int(result.stdout), "MemoryError" in result.stderr) == (2**27, True)


def test_an_instance_may_first_be_used_in_a_new_thread():
    lib = kokkos.compile("""int fill(const Kokkos::Cuda& space, auto x) {
        Kokkos::deep_copy(space, x, 3.0);
        return space.cuda_device();
    }""")
    view, space, devices = on_gpu(0.0), kokkos.KokkosExecutionSpace_Cuda(0), []
    thread = threading.Thread(target=lambda: devices.append(lib.fill(space, view)))
    thread.start()
    thread.join()
    assert (devices, view.sum()) == ([0], 192)


def test_a_view_on_its_own_array_is_collected():
    torch = pytest.importorskip("torch")
    annotated = type("Annotated", (cp.ndarray,), {})
    for make in (lambda: cp.zeros(4).view(type=annotated), lambda: torch.zeros(4, device="cuda")):
        lender = make()
        lender.ours = kokkos.array(lender)
        alive = weakref.ref(lender)
        del lender
        gc.collect()
        assert alive() is None
