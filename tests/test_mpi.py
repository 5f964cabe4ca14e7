"""kokkos.mpi on real ranks, under each MPI library that is installed."""

import functools
import glob
import importlib.util
import os
import shutil
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from support import HAS_CUDA, ROOT, needs_cuda

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="needs mpi4py")
HYDRA = Path(sys.prefix, "bin/mpiexec.hydra")
PREAMBLE = """
import os, kokkos, numpy as np, pytest
from mpi4py import MPI
from support import SPACES, to_numpy, to_view
world = MPI.COMM_WORLD
rank = world.rank
"""


def mpich():
    libraries = glob.glob(f"{sys.prefix}/lib/libmpi.so.12")
    return (libraries and HYDRA.exists()) and ([HYDRA], {"MPI4PY_LIBMPI": libraries[0]})


def open_mpi():
    launcher = shutil.which("orterun")
    options = ["--oversubscribe", "--allow-run-as-root", "--bind-to", "none"]
    variables = {
        "MPI4PY_LIBMPI": "libmpi.so.40",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_pml": "ob1",
    }
    return launcher and ([launcher, *options], variables)


@pytest.fixture(params=[mpich, open_mpi], ids=lambda library: library.__name__)
def launch(request, warm_sandbox):
    if not request.param():
        pytest.skip(f"{request.param.__name__} is not installed")
    launcher, variables = request.param()
    variables |= {"OMP_NUM_THREADS": 1, "PYTHONPATH": os.pathsep.join(sys.path)}

    def run(ranks, *command, **settings):
        process = warm_sandbox.spawn(
            [*launcher, "-n", ranks, sys.executable, *command], variables, **settings
        )
        return warm_sandbox.finish(process).stdout

    run.has_kinds = request.param is mpich
    run.folder = warm_sandbox.folder
    return run


@pytest.fixture
def on_ranks(launch):
    """Runs a script whose failure on any rank ends all of them."""

    @functools.wraps(launch)
    def run(ranks, script, **settings):
        script = PREAMBLE + textwrap.dedent(script) + "\nworld.Barrier()\nrank or print('done')"
        (launch.folder / "ranks.py").write_text(script)
        assert "done" in launch(ranks, "-m", "mpi4py", "ranks.py", **settings)

    return run


def test_memory_kinds(on_ranks):
    on_ranks(2, f"""
        kinds = kokkos.mpi.memory_kinds(world)
        assert "system" in kinds and ("mpi:alloc_mem" in kinds) == {on_ranks.has_kinds}
        window = MPI.Win.Allocate(8, comm=world)
        file = MPI.File.Open(world, "data", MPI.MODE_CREATE | MPI.MODE_WRONLY)
        assert all("system" in kokkos.mpi.memory_kinds(owner) for owner in (window, file))
        window.Free(), file.Close()
        if {on_ranks.has_kinds}:
            session = MPI.Session.Init()
            assert "system" in kokkos.mpi.memory_kinds(session)
            session.Finalize()

        promised, held = kokkos.mpi.assert_kinds(world, ["system"])
        assert held == (kokkos.mpi.memory_kinds(promised) == {{"system"}} and {on_ranks.has_kinds})
        assert not kokkos.mpi.assert_kinds(world, "system,level_zero:device")[1]
        with pytest.raises(ValueError, match="tape"):
            kokkos.mpi.assert_kinds(world, "tape")
        assert kokkos.mpi.kinds_to_request(kokkos.CudaSpace) == "mpi,system,cuda:device"

        kokkos.config.memory_kinds = " CUDA, rocm:device,tape,cuda:tape"
        cuda = {{"cuda:host", "cuda:device", "cuda:managed"}}
        assert kokkos.mpi.memory_kinds(world) == {{"system", "rocm:device", *cuda}}
    """)  # fmt: skip


def test_buffers(on_ranks):
    on_ranks(2, """
        values = np.arange(60.0).reshape(3, 4, 5)
        for space in SPACES:
            for order in "CF":
                for key in (..., np.s_[::-1, 1:, ::2]):
                    view = to_view(values * (rank == 0), space=space, order=order)
                    with kokkos.mpi.buffer(view[key], world, "rw"[rank]) as b:
                        world.Recv(b, 0) if rank else world.Send(b, 1)
                    assert np.array_equal(to_numpy(view)[key], values[key])
                    with kokkos.mpi.buffer(view[key], world, "rw") as b:
                        world.Allreduce(MPI.IN_PLACE, b)
                    assert np.array_equal(to_numpy(view)[key], 2 * values[key])

        view = to_view(values * (rank == 0), order="CF"[rank])
        with kokkos.mpi.buffer(view, world) as b:
            assert (b is view) == (rank == 0)
            world.Bcast(b)
        assert np.array_equal(view, values)
        thin = np.asfortranarray(values)[1:3, 1:3, 1:2]
        for order in (None, "C", "F"):
            with kokkos.mpi.buffer(thin, world, "r", order=order) as b:
                assert np.array_equal(np.ravel(b, "K"), thin.ravel(order or "C"))
                with pytest.raises(BufferError):
                    world.Allreduce(MPI.IN_PLACE, b)
        longer = np.zeros(8)
        with kokkos.mpi.buffer(np.full(8, 7.0)[::2], world, "r"):
            pass
        with kokkos.mpi.buffer(longer[::2], world, "w") as b:
            world.Sendrecv(np.ones(1), 1 - rank, recvbuf=b)
        assert longer.tolist() == [1] + [0] * 7

        # The send is too large to be copied at once, and its buffer must not serve the next block.
        sent, got = np.full(2**21, 1.0 + rank)[::2], np.zeros(2**21)[::2]
        with kokkos.mpi.buffer(sent, world, "r") as b:
            send = world.Isend(b, 1 - rank)
        with kokkos.mpi.buffer(got, world, "w") as b:
            world.Barrier()
            receive = world.Irecv(b, 1 - rank)
            alias = np.asarray(b)
            MPI.Request.Waitall([send, receive])
        assert set(got) == {2 - rank}
        with pytest.raises(BufferError, match="Wait"), kokkos.mpi.buffer(got, world, "w") as b:
            receive = world.Irecv(b, 1 - rank)
        world.Send(np.ones(1), 1 - rank)
        receive.Wait()

        direct = to_view(values * rank)
        world.Bcast(direct, 1)
        assert np.array_equal(direct, values)

        with pytest.raises(KeyError), kokkos.mpi.buffer(direct[:, ::2], world, "w"):
            raise KeyError
        assert np.array_equal(direct, values)
        with pytest.raises(ValueError, match="read-only"):
            kokkos.mpi.buffer(np.broadcast_to(0, 3), world, "w")
    """)  # fmt: skip


@needs_cuda
def test_device_memory_never_reaches_a_library_that_has_not_accepted_it(on_ranks):
    on_ranks(1, """
        kokkos.config.memory_kinds = "system"
        view = kokkos.array([4], space=kokkos.CudaSpace)
        with pytest.raises(BufferError, match="kokkos.mpi.buffer"):
            world.Bcast(view)
        with kokkos.mpi.buffer(view, world) as first:
            assert first.memory_kind == "cuda:host"
        with kokkos.mpi.buffer(view, world) as second:
            assert second is first
        kokkos.config.memory_kinds = "cuda"
        with kokkos.mpi.buffer(view, world) as b:
            assert b is view and MPI.buffer(b).nbytes == 32
    """)  # fmt: skip


@pytest.mark.parametrize("ranks", [1, 4])
def test_halos_match_numpys_padding(on_ranks, ranks):
    on_ranks(ranks, """
        rng = np.random.default_rng(0)
        for trial in range(14):
            dims = MPI.Compute_dims(world.size, 1 + trial % 4)
            periodic = rng.integers(0, 2, len(dims)).tolist()
            widths = rng.integers(0, 3, len(dims)).tolist()
            cuts = [np.cumsum([0, *rng.integers(2, 5, n)]) for n in dims]
            whole = rng.random([cut[-1] for cut in cuts] + [2] * (trial % 3 == 0))
            for axis, (width, wraps) in enumerate(zip(widths, periodic)):
                pad = [(width * (k == axis),) * 2 for k in range(whole.ndim)]
                whole = np.pad(whole, pad, "wrap" if wraps else "constant")

            cart = world.Create_cart(dims, periodic)
            expected = whole[tuple(slice(cut[c], cut[c + 1] + 2 * w)
                                   for cut, c, w in zip(cuts, cart.coords, widths))]
            inner = tuple(slice(w, n - w) for w, n in zip(widths, expected.shape))
            space = SPACES[trial % len(SPACES)]
            view = kokkos.array(expected.shape, space=space, order="CF"[rank % 2])
            view = view[::-1] if trial == 5 else view
            halo = kokkos.mpi.HaloExchange(cart, view, widths)
            for factor in (1, 2):
                view[inner] = factor * expected[inner]
                halo.start()
                halo.wait()
                assert np.array_equal(to_numpy(view), factor * expected)
            halo.free()
    """)  # fmt: skip


def test_the_life_of_a_halo_exchange(on_ranks):
    on_ranks(2, """
        import weakref
        cart = world.Create_cart([2], [True])
        halo = kokkos.mpi.HaloExchange(cart, kokkos.array([6]))
        halo.start()
        halo.free(), halo.free()
        with pytest.raises(RuntimeError, match="freed"):
            halo.run()

        def next_communicator():
            comm = cart.Dup()
            number = comm.py2f()
            comm.Free()
            return number

        before = next_communicator()
        with pytest.raises(ValueError, match="no room"):
            kokkos.mpi.HaloExchange(cart, kokkos.array([6]), 5)
        assert next_communicator() == before

        # Dropping is local, so the ranks need not agree on when.
        field = np.ones(6)
        alive, kept = weakref.ref(field), [kokkos.mpi.HaloExchange(cart, field)]
        kept[0].start()
        del field, kept[:rank]
        for _ in range(2100):
            last = np.full(6, float(rank))
            kokkos.mpi.HaloExchange(cart, last).run()
        kept.clear()
        assert (alive(), last[0], next_communicator()) == (None, 1 - rank, before)
    """)  # fmt: skip


def test_trouble_on_one_rank_raises_on_all(on_ranks):
    on_ranks(3, """
        cart = world.Create_cart([3, 1])
        odd = rank == 2
        for view, width, cause in [
            (kokkos.array([6, 6 + odd]), 1, "do not match"),
            (kokkos.array([6, 6], dtype="int64" if odd else "float64"), 1, "do not match"),
            (kokkos.array([6, 6]), 1 + odd, "do not match"),
            (kokkos.array([2 if odd else 6, 6]), 1, "no room"),
        ]:
            with pytest.raises(ValueError, match=cause):
                kokkos.mpi.HaloExchange(cart, view, width)

        kokkos.config.cxx = "/bin/false" if odd else None
        with pytest.raises(kokkos.CompileError):
            kokkos.mpi.HaloExchange(cart, kokkos.array([6, 6], dtype="uint16"))
        kokkos.config.cxx = None
        kokkos.mpi.share_cache(world)
        if odd:
            wrong = kokkos.compile("void f(int64_t i, auto x) { x.nothing(); }").f
            kokkos.prepare(kokkos.parallel_for, 1, wrong, np.zeros(1))
        with pytest.raises(kokkos.CompileError, match="nothing"):
            kokkos.mpi.share_cache(world)
    """)  # fmt: skip


def test_one_rank_of_each_chip_compiles(on_ranks):
    on_ranks(4, """
        kokkos.config.cache_dir = f"private-{rank}"
        kokkos.config.flags = "-DOTHER" if rank == 3 else None
        kokkos.mpi.share_cache(world)
        lib = kokkos.compile("KOKKOS_FUNCTION void f(int64_t i, auto x) { x(i) = i; }")
        x = kokkos.array([3], space=kokkos.DefaultMemorySpace)
        kokkos.prepare(kokkos.parallel_for, 3, lib.f, x)
        kokkos.mpi.share_cache(world)
        kokkos.parallel_for(3, lib.f, x)
        kokkos.jit.wait()
        assert world.allgather(kokkos.jit.stats()["compiled"]) == [2, 0, 0, 2]
        assert to_numpy(x).tolist() == [0, 1, 2]
    """, MODE="background")  # fmt: skip


def test_the_wave_is_the_same_on_any_number_of_ranks(launch):
    fields = []
    for ranks in (1, 2, 4, 8) if HAS_CUDA or not launch.has_kinds else (1, 2):
        launch(ranks, ROOT / "examples/acoustic_wave.py", f"on{ranks}")
        fields.append(np.load(launch.folder / f"on{ranks}.npy"))
    assert np.abs(fields[0]).max() > 0.01
    for field in fields[1:]:
        np.testing.assert_allclose(field, fields[0], atol=1e-5)
    assert (launch.folder / "on2.png").exists()


def test_everything_else_works_without_mpi4py(warm_sandbox):
    script = "sys.modules['mpi4py'] = None; print(kokkos.array([2]).memory_kind); kokkos.mpi"
    result = warm_sandbox.run(script, status=1)
    assert (result.stdout, "needs mpi4py" in result.stderr) == ("system\n", True)
