"""Making Views, and reading and writing their elements."""

import gc
import weakref

import numpy as np
import pytest

import kokkos
from support import DTYPES, LAYOUTS, SPACES, assert_equal, random_array, to_view


@pytest.mark.parametrize("space", SPACES, ids=str)
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_combination_starts_as_zeros_and_holds_values(dtype, space):
    rng = np.random.default_rng(1)
    for rank in range(9):
        shape = tuple(rng.integers(1, 4, size=rank))
        for layout in LAYOUTS:
            view = kokkos.array(shape, dtype=dtype, layout=layout, space=space)
            assert (view.shape, view.layout, view.space) == (list(shape), layout, space)
            assert_equal(view, np.zeros(shape, dtype))
            values = random_array(rng, shape, dtype)
            kokkos.deep_copy(view, values)
            assert_equal(view, values)


@pytest.mark.parametrize("trait", kokkos.memory_traits, ids=str)
@pytest.mark.parametrize("dynamic", [False, True])
def test_traits_and_dynamic_rank(trait, dynamic):
    view = kokkos.array([2, 3], dtype="int32", trait=trait, dynamic=dynamic)
    view[1, 2] = 5
    assert view[1, 2] == 5
    assert view.dynamic is dynamic
    assert view.trait == (kokkos.Managed if trait == kokkos.Unmanaged else trait)


def test_layouts_have_numpys_strides():
    assert kokkos.array([2, 3, 4]).strides == np.zeros((2, 3, 4)).strides
    left = kokkos.array([2, 3, 4], layout=kokkos.LayoutLeft)
    assert left.strides == np.zeros((2, 3, 4), order="F").strides


def test_one_extent_for_every_rank():
    assert kokkos.array(3, rank=7).shape == [3] * 7
    assert kokkos.array(np.int64(3)).shape == [3]
    assert kokkos.array(3, rank=0).shape == []


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"shape": [2, -1]}, ValueError, "negative"),
        ({"shape": [2**40, 2**40]}, ValueError, "overflow"),
        ({"shape": [0, 2**40, 2**40]}, ValueError, "overflow"),
        ({"shape": [2**200]}, ValueError, "overflow"),
        ({"shape": [1] * 9}, ValueError, "rank 9"),
        ({"shape": 2, "rank": 10**12}, ValueError, "rank"),
        ({"shape": 2, "rank": -1}, ValueError, "rank -1"),
        ({"shape": [1] * 8, "dynamic": True}, ValueError, "DynRankView"),
        ({"shape": [2, 2], "rank": 3}, ValueError, "contradicts rank=3"),
        ({"shape": [2.5]}, TypeError, "integer"),
        ({"shape": [2], "space": kokkos.HIPSpace}, ValueError, "HIPSpace is not available"),
        ({"shape": [2], "dtype": "quad"}, ValueError, "quad"),
        ({"shape": [2], "dtype": kokkos.LayoutLeft}, TypeError, "dtype"),
        ({"shape": [2], "layout": 7}, ValueError, "LayoutRight"),
        ({"shape": [2], "order": "K"}, ValueError, "order"),
        ({"shape": [2], "colour": 1}, TypeError, "colour"),
        ({"label": "x"}, TypeError, "shape"),
    ],
)
def test_bad_input_names_its_cause(arguments, error, cause):
    with pytest.raises(error, match=cause):
        kokkos.array(**arguments)


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_more_memory_than_there_is(space):
    with pytest.raises(MemoryError, match=f"{space.name} for 'huge'"):
        kokkos.array("huge", [2**42], space=space)
    assert_equal(kokkos.array([3], space=space), np.zeros(3))


@pytest.mark.parametrize("dtype", DTYPES)
def test_elements_read_and_write_like_numpys(dtype):
    values = random_array(np.random.default_rng(2), (2, 3, 4), dtype)
    view = to_view(values, layout=kokkos.LayoutLeft)
    for index in np.ndindex(values.shape):
        assert view[index] == view[list(index)] == values[index]
        view[index] = values[0, 1, 2]
    assert_equal(view, np.full_like(values, values[0, 1, 2]))


@pytest.mark.parametrize("dtype", [name for name in DTYPES if "int" in name])
def test_integers_must_fit(dtype):
    view = kokkos.array([1], dtype=dtype)
    limits = np.iinfo(dtype)
    for value in (limits.min, limits.max):
        view[0] = value
        assert view[0] == value
    for value in (limits.min - 1, limits.max + 1, 1.5, "1", None, 1j):
        with pytest.raises(TypeError):
            view[0] = value
    assert view[0] == limits.max


def test_an_index_out_of_range_names_axis_and_extent():
    view = kokkos.array("field", [2, 3])
    for index in [(0, 3), (0, -4), (0, 2**80)]:
        with pytest.raises(IndexError, match="axis 1 of 'field', whose extent is 3"):
            view[index]
    with pytest.raises(IndexError, match="rank 2 but got 3"):
        view[0, 0, 0] = 1


def test_wrapping_keeps_true_strides():
    whole = np.arange(120.0).reshape(4, 5, 6)
    cases = [
        (whole, kokkos.LayoutRight),
        (whole.T, kokkos.LayoutLeft),
        (whole[::-1, 1:, ::2], kokkos.LayoutStride),
        (np.broadcast_to(whole[0, 0], (3, 6)), kokkos.LayoutStride),
    ]
    for array, layout in cases:
        view = kokkos.array(array)
        assert (view.layout, view.strides) == (layout, array.strides)
        assert np.shares_memory(np.asarray(view), whole)
        assert_equal(view, array)


def test_wrapped_memory_lives_exactly_as_long_as_its_users():
    array = np.arange(4.0)
    alive = weakref.ref(array)
    alias = np.asarray(kokkos.array(array)[1:])
    del array
    gc.collect()
    assert alive() is not None
    assert alias.tolist() == [1, 2, 3]
    del alias
    assert alive() is None


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_mirrors(space):
    values = np.arange(6.0).reshape(2, 3)
    view = to_view(values, space=space, layout=kokkos.LayoutLeft, trait=kokkos.RandomAccess)
    mirror = view.create_mirror()
    assert (mirror.layout, mirror.trait) == (kokkos.LayoutLeft, kokkos.Managed)
    assert_equal(kokkos.create_mirror(view), np.zeros((2, 3)))
    mirror[0, 0] = 9
    assert_equal(view, values)
    view.create_mirror_view()[0, 0] = 9
    assert (view.create_mirror()[0, 0] == 9) == kokkos.get_host_accessible(space)


@pytest.mark.parametrize("count", [2**22 - 1, 2**22 + 1])
def test_large_views_start_as_zeros_where_others_were(count):
    for _ in range(3):
        view = kokkos.array([count])
        assert not np.asarray(view).any()
        kokkos.deep_copy(view, 1)
        del view
