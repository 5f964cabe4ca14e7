"""parallel_for, parallel_reduce and parallel_scan over ranges, on every back end."""

import threading

import numpy as np
import pytest

import kokkos
from support import BACKENDS, HAS_CUDA, assert_equal, needs_clang, to_numpy, to_view

# The conformance suite: all of this runs on the lean headers and on Kokkos's own.
pytestmark = pytest.mark.usefixtures("route")
on_every_backend = pytest.mark.parametrize("backend", BACKENDS, ids=lambda device: device.name)


@pytest.fixture(scope="module")
def lib(route):
    return kokkos.compile("""
    #include <Kokkos_Core.hpp>
    KOKKOS_FUNCTION void axpy(int64_t i, double a, auto x, auto y) { y(i) += a * x(i); }
    KOKKOS_FUNCTION void dot(int64_t i, double& sum, auto x, auto y) { sum += x(i) * y(i); }
    KOKKOS_FUNCTION void total(int64_t i, auto& sum, auto x) { sum += x(i); }
    KOKKOS_FUNCTION void times(int64_t i, double& product, auto x) { product *= x(i); }
    KOKKOS_FUNCTION void peak(int64_t i, double& most, auto x) { most = Kokkos::max(most, x(i)); }
    KOKKOS_FUNCTION void indices(int64_t i, int64_t& sum) { sum += i; }
    KOKKOS_FUNCTION void narrow(int i, int64_t& sum) { sum += i; }
    KOKKOS_FUNCTION void corner(int64_t i, const uint8_t& j, auto x) { x(0) = j; }
    KOKKOS_FUNCTION void gather(int64_t i, auto& sum, auto at, auto x) { sum += x(at(i)); }
    KOKKOS_FUNCTION void scaled(int64_t i, auto& sum, auto a, auto x) { sum += a * x(i); }
    KOKKOS_FUNCTION void survey(int64_t i, float& least, int& positive, auto& most,
                                Kokkos::MinLoc<double, int>::value_type& first, auto x) {
      if (x(i) < least) least = x(i);
      positive += x(i) > 0;
      if (x(i) > most.val) most = {x(i), i};
      if (x(i) < first.val) first = {x(i), int(i)};
    }
    KOKKOS_FUNCTION void prefix(int64_t i, int64_t& partial, bool final, auto x, auto out) {
      if (final) out(i) = partial;
      partial += x(i);
    }
    KOKKOS_FUNCTION void increment(int64_t i, auto x) { x(i) += 1; }
    KOKKOS_FUNCTION void bin(int64_t i, auto keys, auto counts, auto most) {
      Kokkos::atomic_add(&counts(keys(i)), 0.5);
      Kokkos::atomic_max(&most(keys(i)), i);
    }
    KOKKOS_FUNCTION void sqrt(int64_t i, auto x) { x(i) = sqrt(x(i)) + abs(-0.5); }
    KOKKOS_FUNCTION void typed(int i, Kokkos::View<const float*[3]> x, Kokkos::View<double*> y,
                               short shift = 1, double scale = 2) {
      y(i) = (x(i, 0) + x(i, 2) + shift) * scale;
    }
    """)


def nest_library(rank, **options):
    parameters = ", ".join(f"int64_t i{k}" for k in range(rank))
    at = ", ".join(f"i{k}" for k in range(rank))
    return kokkos.compile(
        f"""
        KOKKOS_FUNCTION void twice({parameters}, auto x, auto y) {{ y({at}) += 2 * x({at}); }}
        KOKKOS_FUNCTION void total({parameters}, int64_t& sum, auto x) {{ sum += x({at}); }}
        """,
        **options,
    )


@on_every_backend
def test_for_and_reduce(lib, backend):
    rng = np.random.default_rng(0)
    for n in [0, 1, 2, 3, 31, 1000, 3_000_001]:
        a, b = rng.random(n), rng.random(n)
        x, y = to_view(a, space=backend), to_view(b, space=backend)
        policy = kokkos.RangePolicy(0, n, space=backend)
        assert kokkos.parallel_for(policy, lib.axpy, 2.0, x, y) is None
        np.testing.assert_allclose(to_numpy(y), b + 2 * a, rtol=1e-15)
        assert kokkos.parallel_reduce(policy, lib.dot, x, y) == pytest.approx(a @ (b + 2 * a))


def test_plain_arrays_are_arguments_and_values_are_never_cached(lib):
    for a, n in [(2.0, 3), (-1.0, 5), (3, 4)]:
        x, y = np.arange(float(n)), np.ones(n)
        kokkos.parallel_for(n, lib.axpy, a, x, y)
        assert np.array_equal(y, 1 + a * x)


@on_every_backend
def test_a_strided_slice_is_not_read_as_contiguous(lib, backend):
    parent = kokkos.array([6], space=backend)
    kokkos.parallel_for(3, lib.increment, parent[::2])
    assert_equal(parent, np.array([1.0, 0, 1, 0, 1, 0]))
    kokkos.parallel_for(2, lib.increment, parent[::-1])
    assert_equal(parent, np.array([1.0, 0, 1, 0, 2, 1]))


@on_every_backend
@pytest.mark.parametrize(
    "indices", [range(-5, 9), range(2**40, 2**40 + 100), range(20, -7, -3), range(4, 2)]
)
def test_ranges_are_signed_and_64_bits_wide(lib, backend, indices):
    policy = kokkos.RangePolicy(indices, space=backend)
    assert kokkos.parallel_reduce(policy, lib.indices) == sum(indices)


@on_every_backend
def test_a_range_must_fit_the_declared_index(lib, backend):
    def total(indices):
        return kokkos.parallel_reduce(kokkos.RangePolicy(indices, space=backend), lib.narrow)

    for indices in [range(2**31 - 2, 2**31), range(2**40, 2**40), range(0, 2**31 + 9, 2**31 - 1)]:
        assert total(indices) == sum(indices)
    for indices in [range(2**31 - 1, 2**31 + 1), range(0, -(2**33), -(2**32))]:
        with pytest.raises(OverflowError, match=f"index {indices[-1]} .* does not fit in int32"):
            total(indices)


@needs_clang
def test_so_must_each_range_of_a_template(lib):
    with pytest.raises(OverflowError, match="index 256 for parameter 2 of corner"):
        kokkos.parallel_for((1, 257), lib.corner, np.zeros(1))


def test_an_auto_accumulator_holds_every_arguments_kind(lib):
    assert kokkos.parallel_reduce(3, lib.gather, np.arange(3), np.full(3, 0.5)) == 1.5
    assert kokkos.parallel_reduce(3, lib.gather, np.arange(3, dtype="u1"), np.full(3, -1)) == -3
    assert kokkos.parallel_reduce(3, lib.scaled, 0.25, np.arange(3)) == 0.75
    assert kokkos.parallel_reduce(1, lib.scaled, 1, np.array([2**63], "uint64")) == 2**63


def test_more_than_four_billion_iterations(lib):
    half = 2**31 + 5
    assert kokkos.parallel_reduce(range(-half, half + 2), lib.indices) == half + 1


@on_every_backend
def test_reducers(lib, backend):
    def reduce(function, values, **options):
        policy = kokkos.RangePolicy(len(values), space=backend)
        view = to_view(np.array(values), space=backend)
        return kokkos.parallel_reduce(policy, function, view, **options)

    assert reduce(lib.peak, [2.0, 9.0, 4.0], reducer=kokkos.Max) == 9
    assert reduce(lib.peak, [-np.inf] * 40, reducer=kokkos.Max) == -np.inf
    assert reduce(lib.times, [2.0] * 40, reducer=kokkos.Prod) == 2**40
    assert reduce(lib.total, np.full(1000, 100, "int8")) == 100_000
    values = np.random.default_rng(1).integers(-50, 50, 100_000).astype(float)
    several = (kokkos.Min, kokkos.Sum, kokkos.MaxLoc, kokkos.MinLoc)
    assert reduce(lib.survey, values, reducer=several) == (
        values.min(),
        (values > 0).sum(),
        (values.max(), values.argmax()),
        (values.min(), values.argmin()),
    )


@on_every_backend
def test_scan(lib, backend):
    for n in [0, 1, 5, 1025, 3_000_001]:
        values = np.random.default_rng(n).integers(0, 9, n)
        x, out = to_view(values, space=backend), kokkos.array([n], dtype=int, space=backend)
        policy = kokkos.RangePolicy(n, space=backend)
        assert kokkos.parallel_scan(policy, lib.prefix, x, out) == values.sum()
        assert_equal(out, np.cumsum(values) - values)


@on_every_backend
@pytest.mark.parametrize("rank", [2, 3, 5, 8])
def test_nests_cover_every_index_once(rank, backend):
    lib, rng = nest_library(rank), np.random.default_rng(rank)
    for trial in range(12):
        shape = rng.integers(1, 2 + 200_000 ** (1 / rank), rank)
        begin = rng.integers(0, 2, rank) * (shape > 1)
        values = rng.integers(0, 99, shape)
        order = "CF"[trial % 2]
        x, y = (to_view(values, space=backend, order=order) for _ in range(2))
        tile = rng.integers(1, 5, rank) if trial % 3 == 0 else None
        policy = kokkos.MDRangePolicy(begin, shape, tile, space=backend)
        kokkos.parallel_for(policy, lib.twice, x, y)
        inside = tuple(slice(start, None) for start in begin)
        assert kokkos.parallel_reduce(policy, lib.total, x) == values[inside].sum()
        values[inside] *= 3
        assert_equal(y, values)


@on_every_backend
def test_a_tuple_of_counts_and_ranges_is_a_nest(backend):
    values = np.arange(40).reshape(5, 8)
    total = kokkos.parallel_reduce(
        (5, range(7, 0, -2)), nest_library(2).total, to_view(values, space=backend)
    )
    assert total == values[:, 7:0:-2].sum()


@on_every_backend
def test_atomics(lib, backend):
    keys = np.arange(100_000) % 3
    counts, most = kokkos.array([3], space=backend), kokkos.array([3], dtype=int, space=backend)
    kokkos.parallel_for(len(keys), lib.bin, to_view(keys, space=backend), counts, most)
    assert_equal(counts, np.bincount(keys) / 2)
    assert_equal(most, np.array([99_999, 99_997, 99_998]))


def test_a_kernel_may_share_its_name_with_a_function_it_calls(lib):
    x = np.array([4.0, 9.0])
    kokkos.parallel_for(2, lib.sqrt, x)
    assert x.tolist() == [2.5, 3.5]


def typed_arguments():
    space = kokkos.DefaultMemorySpace
    return to_view(np.ones((4, 3), "f4"), space=space), kokkos.array([4], space=space)


def test_declared_types_are_checked_against_the_arguments(lib):
    x, y = typed_arguments()
    kokkos.parallel_for(4, lib.typed, x, y)
    assert_equal(y, np.full(4, 6.0))
    name = "argument ('x'|1) of typed: wanted Kokkos::View<const float\\*\\[3\\]"
    with pytest.raises(TypeError, match=name + r".* of shape \(4, 2\)"):
        kokkos.parallel_for(4, lib.typed, kokkos.array([4, 2], dtype="f4", space=x.space), y)
    with pytest.raises(TypeError, match=name + ".*LayoutStride"):
        kokkos.parallel_for(2, lib.typed, x[::2], y)
    with pytest.raises(TypeError, match=name + r".*but got Kokkos::View<double\*,"):
        kokkos.parallel_for(4, lib.typed, y, y)
    with pytest.raises(OverflowError, match=r"('shift'|3) of typed does not fit in int16"):
        kokkos.parallel_for(4, lib.typed, x, y, 40_000)


@needs_clang
def test_keywords_and_defaults(lib):
    x, y = typed_arguments()
    kokkos.parallel_for(4, lib.typed, scale=10, y=y, x=x)
    assert_equal(y, np.full(4, 30.0))
    assert kokkos.parallel_reduce(4, lib.dot, y, y=y) == 3600
    for arguments, keywords, cause in [
        ((x,), {}, "missing the argument 'y'"),
        ((x,), {"scale": 1}, "missing the argument 'y'"),
        ((x, y, 1, 2, 3), {}, "too many"),
        ((x, y), {"x": x}, "two values for 'x'"),
        ((x, y), {"z": x}, "no parameter 'z'"),
        ((x, [1]), {}, "argument 'y' of typed: it is a list"),
    ]:
        with pytest.raises(TypeError, match=cause):
            kokkos.parallel_for(4, lib.typed, *arguments, **keywords)


@pytest.mark.parametrize(
    ("policy", "error"),
    [(-1, ValueError), (2.0, TypeError), ((), ValueError), ((1,) * 9, ValueError),
     (2**70, ValueError), ((2**40, 2**40), ValueError)],
)  # fmt: skip
def test_bad_policies(lib, policy, error):
    with pytest.raises(error):
        kokkos.parallel_reduce(policy, lib.indices)


def test_other_bad_launches(lib):
    with pytest.raises(TypeError, match=r"kokkos\.compile"):
        kokkos.parallel_for(3, print)
    with pytest.raises(TypeError, match="takes no label"):
        kokkos.parallel_for("label", 3, lib.increment, np.zeros(3))
    with pytest.raises(TypeError, match="MinLoc"):
        kokkos.parallel_reduce(3, lib.indices, reducer=max)
    with pytest.raises(ValueError, match="one dimension"):
        kokkos.parallel_scan((2, 2), lib.prefix)
    with pytest.raises(ValueError, match="end of the range"):
        kokkos.RangePolicy(5, 2)
    with pytest.raises(ValueError, match="HIP"):
        kokkos.RangePolicy(5, space=kokkos.HIP)


@pytest.mark.skipif(HAS_CUDA, reason="the same check, after 12 s of nvcc")
def test_a_read_only_array_cannot_be_written(lib):
    frozen = np.broadcast_to(1.0, (3,))
    assert kokkos.parallel_reduce(3, lib.total, frozen) == 3
    with pytest.raises(kokkos.CompileError, match="read-only"):
        kokkos.parallel_for(3, lib.increment, frozen)


def test_a_launch_releases_the_gil():
    lib = kokkos.compile("""
        void meet(int64_t, auto flags) {
          volatile int64_t* flag = flags.data();
          flag[0] = 1;
          while (flag[1] == 0) {}
        }""")
    flags = np.zeros(2, "int64")
    kernel = threading.Thread(target=kokkos.parallel_for, args=(1, lib.meet, flags), daemon=True)
    kernel.start()
    while kernel.is_alive() and flags[0] == 0:
        pass
    flags[1] = 1
    kernel.join()
    assert flags[0] == 1


def test_tools_see_the_functions_name(lib):
    names = []
    kokkos.tools.set_begin_parallel_reduce_callback(lambda name, device: names.append(name) or 4)
    kokkos.tools.set_end_parallel_reduce_callback(names.append)
    kokkos.parallel_reduce(3, lib.indices)
    kokkos.tools.set_begin_parallel_reduce_callback(None)
    kokkos.tools.set_end_parallel_reduce_callback(None)
    assert names == ["indices", 4]
