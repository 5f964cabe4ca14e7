"""sum, min, max, fill_random and sort."""

import numpy as np
import pytest

import kokkos
from support import COMPUTE_SPACES, assert_equal, to_numpy, to_view

pytestmark = pytest.mark.parametrize("space", COMPUTE_SPACES, ids=str)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32", "float64"])
def test_reductions(dtype, space):
    values = np.random.default_rng(0).integers(0, 100, (30, 41, 5)).astype(dtype)
    view = to_view(values, space=space)
    for key in [..., np.s_[::-2, 3:, 1], np.s_[1, 1, 1, ...]]:
        part = values[key]
        expected = part.sum(dtype=float), part.min(), part.max()
        assert (view[key].sum(), view[key].min(), view[key].max()) == expected


def test_reductions_at_the_edges(space):
    values = np.zeros(1000)
    values[500] = np.nan
    view = to_view(values, space=space)
    assert np.isnan([view.sum(), view.min(), view.max()]).all()
    assert view[:0].sum() == 0
    with pytest.raises(ValueError, match="no elements"):
        view[:0].max()
    with pytest.raises(TypeError, match="order"):
        kokkos.array([1], dtype=complex, space=space).min()
    assert to_view(np.array([1j, 2]), space=space).sum() == 2 + 1j


def test_numpys_functions_reach_the_methods(space):
    values = np.arange(6.0).reshape(2, 3)
    view = to_view(values, space=space)
    assert (np.sum(view), np.max(view)) == (15, 5)
    assert np.array_equal(view.create_mirror().sum(axis=0), values.sum(axis=0))


def test_fill_random(space):
    view = kokkos.array([100, 100], space=space)
    pool = kokkos.random_pool(64, space, seed=3)
    kokkos.fill_random(view[:, ::2], pool, 2.0, 4.0)
    values = to_numpy(view)
    assert not values[:, 1::2].any()
    assert 2 <= values[:, ::2].min() < 2.01 < 3.99 < values.max() <= 4
    dice = kokkos.array([1000], dtype="int8", space=space)
    kokkos.fill_random(dice, pool, 1, 7)
    assert set(to_numpy(dice)) == {1, 2, 3, 4, 5, 6}
    with pytest.raises(ValueError, match="empty"):
        kokkos.fill_random(dice, pool, 3, 3)
    with pytest.raises(OverflowError):
        kokkos.fill_random(dice, pool, 0, 1000)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_sort(dtype, space):
    values = np.random.default_rng(1).normal(size=10_000).astype(dtype)
    values[::100], values[50::100] = np.nan, -np.nan
    view = to_view(values, space=space)
    kokkos.sort(view[::2])
    values[::2].sort()
    assert_equal(view, values)
    kokkos.sort(view)
    assert_equal(view, np.sort(values))
    with pytest.raises(ValueError, match="rank 2"):
        kokkos.sort(kokkos.array([2, 2], space=space))


def test_a_seed_gives_splitmix64_in_c_order(space):
    def mixed(bits):
        for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
            bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
        return bits ^ (bits >> np.uint64(31))

    steps = np.arange(1, 6001, dtype="uint64") * np.uint64(0x9E3779B97F4A7C15)
    expected = (mixed(mixed(np.array([7], "uint64")) + steps) >> np.uint64(11)) * 2.0**-53
    for order in "CF":
        view = kokkos.array([60, 100], space=space, order=order)
        kokkos.fill_random(view, 7)
        assert_equal(view, expected.reshape(60, 100))


def test_a_pool_moves_on_with_each_fill(space):
    view, pools = kokkos.array([50], space=space), [kokkos.random_pool(64, space, 3) for _ in "ab"]
    drawn = []
    for pool in (*pools, pools[0]):
        kokkos.fill_random(view, pool)
        drawn.append(to_numpy(view))
    assert (drawn[0] == drawn[1]).all()
    assert (drawn[0] != drawn[2]).all()


@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [("float16", 0, 1), ("int64", -(2**63), 2**63), ("uint64", 2**63, 2**64 - 5), ("bool", 0, 2)],
)
def test_fill_random_keeps_to_its_bounds(dtype, low, high, space):
    view = kokkos.array([100_000], dtype=dtype, space=space)
    kokkos.fill_random(view, 1, low, high)
    values = to_numpy(view)
    assert low <= values.min().item() < values.max().item() < high
    assert np.mean(values.astype(float) < (low + high) / 2) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("count", [0, 1, 300_001])
def test_sort_of_integers(count, space):
    values = np.random.default_rng(2).integers(-100, 100, count).astype("int8")
    view = to_view(values, space=space)
    kokkos.sort(view)
    assert_equal(view, np.sort(values))
