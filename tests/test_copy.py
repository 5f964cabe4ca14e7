"""deep_copy against NumPy, from the core and from shims."""

import itertools

import numpy as np
import pytest

import kokkos
from support import (
    COMPUTE_SPACES,
    ONE_OF_EACH_SIZE,
    SPACES,
    assert_equal,
    random_array,
    to_numpy,
    to_view,
)


def random_shape(rng, elements):
    shares = rng.dirichlet(np.full(rng.integers(1, 7), 0.7))
    return [max(1, round(elements**share)) for share in shares]


def random_window(rng, shape):
    """A parent's shape, and a function that cuts `shape` out of such a parent."""
    order = rng.permutation(len(shape))
    steps = rng.choice([1, 1, 1, 1, 1, -1, 2], size=len(shape))
    margins = rng.choice([0, 0, 0, 1, 3], size=len(shape))
    parent = [shape[k] * abs(steps[k]) + margins[k] for k in order]
    trimmed = tuple(slice(margins[k], None) for k in order)
    stepped = tuple(slice(None, None, steps[k]) for k in order)
    return parent, lambda whole: whole[trimmed][stepped].transpose(np.argsort(order))


def check_copy(rng, shape, dtype, dst_space, src_space):
    """Whole parents are compared, so that a write outside the window shows."""
    (dst_shape, dst_of), (src_shape, src_of) = (random_window(rng, shape) for _ in range(2))
    expected, source = random_array(rng, dst_shape, dtype), random_array(rng, src_shape, dtype)
    dst = to_view(expected, space=dst_space, layout=kokkos.LayoutRight)
    src = to_view(source, space=src_space, layout=kokkos.LayoutRight)
    kokkos.deep_copy(dst_of(dst), src_of(src))
    dst_of(expected)[...] = src_of(source)
    assert np.array_equal(to_numpy(dst), expected)
    kokkos.deep_copy(dst_of(dst), 121)
    dst_of(expected)[...] = 121
    assert np.array_equal(to_numpy(dst), expected)


@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=str)
@pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE)
def test_random_strides(dtype, space):
    rng = np.random.default_rng(3)
    for elements in [1, 7, 60, 900, 20_000] * 50 + [300_000] * 10:
        check_copy(rng, random_shape(rng, elements), dtype, space, space)


@pytest.mark.parametrize(("dst_space", "src_space"), list(itertools.product(SPACES, SPACES)))
def test_between_spaces(dst_space, src_space):
    rng = np.random.default_rng(4)
    for elements, dtype in itertools.product([1, 50, 9000] * 2, ONE_OF_EACH_SIZE):
        check_copy(rng, random_shape(rng, elements), dtype, dst_space, src_space)


def shapes_around_tile_edges(size):
    """Small ones, and ones large enough to bypass the caches."""
    edges = [2, 3, 7, 16, 17, 63, 65, 111, 112, 129, 257, 300, 321, 1025, 1100]
    large = 17 * 2**20 // size
    yield from itertools.product(edges, edges)
    for side in [2, 3, 9, 33, 70, 135, 290, 1031, 4096]:
        yield from [(side, large // side), (large // side, side)]


@pytest.mark.parametrize("served_by", ["core", "shims"])
@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=str)
@pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE)
def test_layout_change_at_tile_edges(dtype, space, served_by):
    # No other test has these types, so their shims are loaded here or never.
    trait = {"core": kokkos.Restrict, "shims": kokkos.Aligned}[served_by]
    options = {"space": space, "trait": trait}
    kokkos.config.mode = "background" if served_by == "shims" else "never"
    for layout in (kokkos.LayoutLeft, kokkos.LayoutRight):
        kokkos.array([1, 1], dtype=dtype, layout=layout, **options)
    kokkos.jit.wait()
    kokkos.config.mode = None

    size = np.dtype(dtype).itemsize
    noise = random_array(np.random.default_rng(5), 2 * 17 * 2**20 // size, dtype)
    for shape in shapes_around_tile_edges(size):
        values = noise[: shape[0] * shape[1]].reshape(shape)
        src = to_view(values, layout=kokkos.LayoutRight, **options)
        dst = kokkos.array(shape, dtype=dtype, layout=kokkos.LayoutLeft, **options)
        before = kokkos.jit.stats()[f"served_by_{served_by}"]
        kokkos.deep_copy(dst, src)
        assert kokkos.jit.stats()[f"served_by_{served_by}"] == before + 1
        assert np.array_equal(to_numpy(dst), values), shape


@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=str)
def test_large_random_strides(space):
    rng = np.random.default_rng(6)
    for dtype in ONE_OF_EACH_SIZE * 2:
        shape = random_shape(rng, 18 * 2**20 // np.dtype(dtype).itemsize)
        check_copy(rng, shape, dtype, space, space)


@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=str)
@pytest.mark.parametrize("side", [4, 300])
@pytest.mark.parametrize(
    ("dst", "src"),
    [
        (lambda a: a[1:], lambda a: a[:-1]),
        (lambda a: a[:, :-1], lambda a: a[:, 1:]),
        (lambda a: a, lambda a: a.T),
        (lambda a: a, lambda a: a[::-1, ::-1]),
        (lambda a: a[::2], lambda a: a[1::2]),
        (lambda a: a, lambda a: a),
    ],
)
def test_overlap_gives_numpys_answer(dst, src, side, space):
    values = np.arange(float(side * side)).reshape(side, side)
    view = to_view(values, space=space)
    kokkos.deep_copy(dst(view), src(view))
    dst(values)[...] = src(values).copy()
    assert_equal(view, values)


def test_either_side_may_be_a_plain_array():
    values = np.arange(12.0).reshape(3, 4)
    out = np.zeros((3, 4), order="F")
    kokkos.deep_copy(out, values)
    assert np.array_equal(out, values)
    kokkos.deep_copy(dst=out[1], src=np.float32(2))
    assert out[1].tolist() == [2] * 4


def test_empty_views():
    empty = kokkos.array([3, 0, 2])
    kokkos.deep_copy(empty, 1.0)
    kokkos.deep_copy(empty, np.zeros((3, 0, 2)))
    assert np.asarray(empty).shape == (3, 0, 2)


@pytest.mark.parametrize(
    ("source", "error", "cause"),
    [
        (np.zeros((64, 4)), ValueError, r"'halo' has shape \(64, 3\) but .* has \(64, 4\)"),
        (np.zeros((64, 4)), RuntimeError, "shape"),
        (np.zeros(192), TypeError, "shape"),
        (np.zeros((64, 3), "f4"), TypeError, "holds float64 but .* holds float32"),
        (1j, TypeError, "complex"),
        ("one", TypeError, "str"),
    ],
)
def test_a_refused_copy_changes_nothing(source, error, cause):
    view = kokkos.array("halo", [64, 3])
    kokkos.deep_copy(view, 7)
    with pytest.raises(error, match=cause):
        kokkos.deep_copy(view, source)
    assert_equal(view, np.full((64, 3), 7.0))


def test_more_than_two_billion_elements(warm_sandbox):
    warm_sandbox.quiet("""
        shape, space = [46349, 46351], kokkos.DefaultMemorySpace
        src = kokkos.array(shape, dtype="uint8", space=space, layout=kokkos.LayoutRight)
        dst = kokkos.array(shape, dtype="uint8", space=space, layout=kokkos.LayoutLeft)
        kokkos.deep_copy(src, 1)
        src[-2:, -3:] = [[2, 3, 4], [5, 6, 7]]
        kokkos.deep_copy(dst, src)
        corner = memoryview(dst[-3:, -3:].create_mirror()).tolist()
        assert corner == [[1, 1, 1], [2, 3, 4], [5, 6, 7]], corner
    """)
