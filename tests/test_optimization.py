"""opt=, specialisation, errctl and autotuning."""

import numpy as np
import pytest

import kokkos
from support import HAS_CLANG, HAS_CUDA, assert_equal, explained, needs_cuda, to_numpy, to_view

SPACE = kokkos.DefaultMemorySpace
SOURCE = """
KOKKOS_FUNCTION void blur(int64_t i, int64_t j, int64_t k, auto u, auto out, int reach) {
  for (int d = -reach; d <= reach; ++d) out(i, j, k) += u(i + d, j, k) + u(i, j + d, k + d);
}
KOKKOS_FUNCTION void product(int64_t n, auto a, auto b, auto c) {
  for (int i = 0; i < c.extent_int(1); ++i)
    for (int j = 0; j < c.extent_int(2); ++j) {
      c(n, i, j) = 0;
      for (int k = 0; k < a.extent_int(2); ++k) c(n, i, j) += a(n, i, k) * b(n, k, j);
    }
}
KOKKOS_FUNCTION void twice(int64_t i, auto x, auto y, int shift) {
  x(i) = 1;
  y(i) = 2;
  x(i) += shift;
}
KOKKOS_FUNCTION void copy(int64_t i, int64_t j, auto from, auto to, int shift) {
  to(i, j) = 1 / from(i, j + shift);
}
KOKKOS_FUNCTION void visit(int64_t i, int64_t j, int64_t k, auto clock, auto order) {
  order(i, j, k) = Kokkos::atomic_fetch_add(&clock(0), 1);
}
KOKKOS_FUNCTION void count(int64_t i, int64_t j, int64_t k, auto x) { x(i, j, k) += 1; }
KOKKOS_FUNCTION void third(int64_t i, auto x) { x(i) = x(i) / 3; }
"""


def blurred(u):
    n = u.shape
    part = lambda a, b, c: u[1 + a : n[0] - 1 + a, 1 + b : n[1] - 1 + b, 1 + c : n[2] - 1 + c]  # noqa: E731
    return np.pad(sum(part(d, 0, 0) + part(0, d, d) for d in (-1, 0, 1)), 1)


def run_blur(lib, shape, launches=1, order="C", **policy):
    values = np.random.default_rng(0).integers(0, 9, shape).astype(float)
    u, out = (to_view(a, space=SPACE, order=order) for a in (values, 0 * values))
    for _ in range(launches):
        inner = kokkos.MDRangePolicy((1, 1, 1), [n - 1 for n in shape], **policy)
        kokkos.parallel_for(inner, lib.blur, u, out, 1)
        kokkos.jit.wait()
    assert_equal(out, launches * blurred(values))


@pytest.mark.parametrize(
    "opt",
    [
        "noop",
        "ADVANCED",
        "advanced-fsg",
        ("simd", "blocking"),
        ("advanced", {"par-tile": (32, 4, 4)}),
        {"par-tile": True, "blocklevels": 2},
        {"linearize": True},
        {"index-mode": "int32", "errctl": "max"},
        "headers=full, jam=off, fma=off",
        "advanced, index_mode=int64, fast-math=on, par-tile=(8, 2)",
    ],
    ids=str,
)
def test_every_choice_gives_the_same_field(opt):
    run_blur(kokkos.compile(SOURCE, opt=opt), (70, 150, 203), launches=5)


@pytest.mark.parametrize(
    ("opt", "listed"),
    [
        ("fastest", "noop, advanced, advanced-fsg"),
        ({"tile": 4}, "par-tile, blocklevels"),
        ({"blocklevels": 3}, "0, 1 or 2"),
        ({"par-tile": (0, 4)}, "from 1 to"),
        ({"index-mode": "int16"}, "int32 or int64"),
        ({"errctl": "all"}, "basic or max"),
    ],
)
def test_a_bad_choice_lists_the_valid_ones(opt, listed):
    with pytest.raises(ValueError, match=listed):
        kokkos.compile("", opt=opt)


def test_the_environment_sets_the_default(warm_sandbox):
    script = """
        for opt in (None, "advanced"):
            print(kokkos.compile("void f() {}", opt=opt).f.explain().splitlines()[1])
    """
    default, chosen = warm_sandbox.quiet(script, OPT="noop,errctl=basic").splitlines()
    assert ("noop" in default, "noop" in chosen, "errctl=basic" in chosen) == (True, False, True)


def visiting_order(opt, shape, order="C"):
    times = np.zeros(shape, "int64", order)
    policy = kokkos.MDRangePolicy(shape, space=kokkos.Serial)
    kokkos.parallel_for(policy, kokkos.compile(SOURCE, opt=opt).visit, np.zeros(1, "int64"), times)
    return times


def test_order_and_tiles_change_the_traversal():
    assert visiting_order("advanced", (3, 4, 5), "F")[1, 0, 0] == 1
    assert visiting_order("noop", (3, 4, 5), "F")[1, 0, 0] == 20
    assert visiting_order({"par-tile": (2, 2)}, (3, 4, 6))[:2, :2, 0].tolist() == [[0, 2], [4, 6]]
    planes = [visiting_order({"blocklevels": n}, (2, 64, 512))[1, 0, 0] for n in range(3)]
    assert planes == [64 * 512, 16 * 512, 8 * 512]
    assert visiting_order("advanced-fsg", (2, 64, 512))[1, 0, 0] == planes[0]


def test_options_show_in_the_generated_code_and_the_schedule():
    texts = []
    for opt in (None, {"linearize": True}, {"par-tile": (16, 2, 2)}, "noop"):
        lib = kokkos.compile(SOURCE, opt=opt)
        run_blur(lib, (5, 6, 7))
        texts.append(lib.blur.explain())
    assert ["/*linear*/ true" in text for text in texts] == [False, True, False, False]
    assert ["of 16x2x2" in text for text in texts] == [False, False, True, False]
    assert "/*lanes*/ false" in texts[3]


def test_fast_math_is_off_by_default():
    values = np.arange(1000, dtype="float32")
    results = []
    for opt in (None, {"fast-math": True}):
        x = to_view(values, space=SPACE)
        kokkos.parallel_for(1000, kokkos.compile(SOURCE, opt=opt).third, x)
        results.append(np.array_equal(to_numpy(x), values / 3))
    assert results == [True, False]
    assert np.float32(1e-40) * np.float32(0.5) > 0


def test_int32_refuses_what_it_cannot_index():
    lib = kokkos.compile(SOURCE, opt={"index-mode": "int32"})
    far = np.lib.stride_tricks.as_strided(np.zeros(1), (2,), (2**34,))
    with pytest.raises(ValueError, match=r"argument ('x'|1) of third is too large for index-mode"):
        kokkos.parallel_for(1, lib.third, far)


def test_a_hot_kernel_is_specialized_behind_a_guard():
    lib, rng = kokkos.compile(SOURCE), np.random.default_rng(1)

    def multiply(side, launches):
        a, b = rng.integers(0, 9, (2, 100_000, side, side))
        views = [to_view(values, space=SPACE) for values in (a, b, 0 * a)]
        for _ in range(launches):
            kokkos.parallel_for(len(a), lib.product, *views)
            kokkos.jit.wait()
        assert_equal(views[2], a @ b)
        return explained(lib.product, "variant")

    assert multiply(4, 1) == "general"
    variant = multiply(4, 4)
    assert all(fact in variant for fact in (".extent(2) = 4", "do not overlap", "32-bit"))
    assert ("from bitcode" in variant) == (HAS_CLANG and not HAS_CUDA)
    assert multiply(3, 1) == "general"
    assert multiply(4, 1) == variant
    for side in (3, 2, 5, 6):
        last = multiply(side, 5)
    assert "4 of 4" in last
    assert "extent" not in last


def test_overlap_and_changing_scalars_leave_the_variant():
    lib = kokkos.compile(SOURCE)
    x, y = (kokkos.array([300_000], space=SPACE) for _ in range(2))
    for _ in range(5):
        kokkos.parallel_for(len(x), lib.twice, x, y, 5)
        kokkos.jit.wait()
    assert "= 5" in explained(lib.twice, "variant")
    for other, shift, expected in [(y, 5, 6), (y, 7, 8), (x, 5, 7)]:
        kokkos.parallel_for(len(x), lib.twice, x, other, shift)
        assert_equal(x, np.full(len(x), float(expected)))


def test_a_few_slow_iterations_make_a_host_kernel_hot():
    wait = kokkos.compile("#include <unistd.h>\nvoid f(int64_t, int us) { usleep(us); }").f
    for _ in range(4):
        kokkos.parallel_for(kokkos.RangePolicy(1, space=kokkos.Serial), wait, 11_000)
        kokkos.jit.wait()
    assert "= 11000" in explained(wait, "variant")


def test_errctl_basic_names_label_and_index():
    lib = kokkos.compile(SOURCE, opt={"errctl": "basic"})
    source, target = (kokkos.array(label, [4, 5], space=SPACE) for label in ("source", "target"))
    for shift, index in [(1, 5), (-1, -1)]:
        with pytest.raises(IndexError, match=f"index {index} is .* axis 1 of 'source'"):
            kokkos.parallel_for((4, 5), lib.copy, source, target, shift)
    kokkos.parallel_for((4, 4), lib.copy, source, target, 1)


@pytest.mark.skipif(HAS_CUDA, reason="on a device, Kokkos's own check traps")
def test_errctl_reaches_kernels_that_need_all_of_kokkos():
    lib = kokkos.compile(SOURCE, opt={"errctl": "basic"})
    with pytest.raises(IndexError, match="bounds"):
        kokkos.parallel_for(4, lib.third, np.zeros(3, complex))


def test_errctl_max_finds_the_first_bad_output():
    lib = kokkos.compile(SOURCE, opt={"errctl": "max"})
    values = np.ones((4, 5))
    values[0, 0] = np.inf
    values[2, 3] = values[3, 1] = 0
    target = kokkos.array("target", [4, 5], space=SPACE)
    with pytest.raises(FloatingPointError, match=r"'target'.* at index \(2, 3\)"):
        kokkos.parallel_for((4, 5), lib.copy, to_view(values, space=SPACE), target, 0)


@pytest.mark.parametrize("level", ["basic", "aggressive"])
def test_autotuning_runs_nothing_twice_and_is_remembered(sandbox, level):
    script = f"""
        lib = kokkos.compile({SOURCE!r}, opt=("blocking", "simd"))
        x = kokkos.array([8, 150, 600], space=kokkos.DefaultMemorySpace, order="C")
        for _ in range(int(sys.argv[1])):
            kokkos.parallel_for(x.shape, lib.count, x)
        assert set(memoryview(x.create_mirror()).cast("B").cast("d")) == {{int(sys.argv[1])}}
        print(*[line for line in lib.count.explain().splitlines() if line[:4] in ("tuni", "sche")])
    """
    tuned = sandbox.quiet(script, 250, AUTOTUNE=level)
    assert "tuning: the fastest of" in tuned
    again = sandbox.quiet(script, 1, AUTOTUNE=level)
    assert again == tuned.partition("tuning")[0] + "tuning: read from the cache"


def test_team_sizes_are_tuned():
    kokkos.config.autotune = "basic"
    lib = kokkos.compile("""KOKKOS_FUNCTION void once(const auto& team, auto x) {
        Kokkos::single(Kokkos::PerTeam(team), [&] { x(team.league_rank()) += 1; }); }""")
    kokkos.config.autotune = None
    x = kokkos.array([50], space=SPACE)
    for _ in range(20):
        kokkos.parallel_for(kokkos.TeamPolicy(50), lib.once, x)
    assert_equal(x, np.full(50, 20.0))
    assert explained(lib.once, "tuning").startswith("the fastest of")


@needs_cuda
@pytest.mark.parametrize("order", "CF")
def test_gpu_fit_streams_host_views_in_slabs(order):
    lib = kokkos.compile(SOURCE, opt={"gpu-fit": False, "gpu-halo": 1, "gpu-slab": 1})
    u = np.asarray(np.random.default_rng(2).integers(0, 9, (90, 70, 80)), float, order)
    out, sizes = np.zeros_like(u), []
    kokkos.tools.set_allocate_data_callback(lambda space, label, data, size: sizes.append(size))
    kokkos.parallel_for(kokkos.MDRangePolicy((1, 1, 1), (89, 69, 79)), lib.blur, u, out, 1)
    kokkos.tools.set_allocate_data_callback(None)
    assert np.array_equal(out, blurred(u))
    assert explained(lib.blur, "runs on") == "Cuda"
    assert max(sizes) < u.nbytes / 4


@needs_cuda
def test_gpu_fit_copies_what_fits_whole():
    source = (
        "KOKKOS_FUNCTION void f(int64_t i, double& sum, auto x, auto table) { sum += table(x(i)); }"
    )
    keys, table = np.arange(1_000_000) % 3, np.array([1.0, 10, 100])
    lib = kokkos.compile(source, opt={"gpu-fit": [2], "gpu-slab": 1})
    assert kokkos.parallel_reduce(len(keys), lib.f, keys, table) == table[keys].sum()
    with pytest.raises(ValueError, match="a row for each"):
        kokkos.parallel_reduce(9, kokkos.compile(source, opt={"gpu-fit": False}).f, keys, table)
