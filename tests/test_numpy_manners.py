"""What a NumPy user expects of a View."""

import copy
import pickle

import numpy as np
import pytest

import kokkos
from support import COMPUTE_SPACES, DTYPES, LAYOUTS, SPACES, assert_equal, to_numpy, to_view

VALUES = np.arange(120.0).reshape(2, 3, 4, 5)


def test_attributes():
    view = kokkos.array("heat", [3, 4], dtype=np.float32)
    assert (view.label, view.size, view.ndim, len(view)) == ("heat", 12, 2, 3)
    assert (view.itemsize, view.nbytes, view.strides) == (4, 48, (16, 4))
    assert view.dtype == np.float32
    assert view.dtype == kokkos.float32
    assert kokkos.float32 == view.dtype
    assert view.memory_kind == "system"
    with pytest.raises(TypeError, match="rank 0"):
        len(kokkos.array([]))


@pytest.mark.parametrize("dtype", [np.int16, np.dtype("<i2"), "int16", "i2", "Short", 1])
def test_any_spelling_of_a_dtype(dtype):
    assert kokkos.array([1], dtype=dtype).dtype == np.int16


def test_kokkos_dtypes_work_in_numpy():
    assert np.zeros(2, dtype=kokkos.complex_float32_dtype).dtype == np.complex64


def random_key(rng, shape):
    key = []
    for extent in shape[: rng.integers(0, len(shape) + 1)]:
        start, stop = (rng.choice([None, *range(-6, 7)]) for _ in range(2))
        part = slice(start, stop, rng.choice([None, 1, 2, -1, -3]))
        key.append(int(rng.integers(-extent, extent)) if rng.random() < 0.3 else part)
    if rng.random() < 0.3:
        key.insert(rng.integers(0, len(key) + 1), None)
    return (*key, ...)


@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=str)
@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_random_slices_read_and_write_like_numpys(layout, space):
    rng = np.random.default_rng(7)
    values = VALUES.copy()
    view = to_view(values, layout=layout, space=space)
    for _ in range(300):
        key = random_key(rng, values.shape)
        assert_equal(view[key], values[key])
        shape = values[key].shape[rng.integers(0, 5) :]
        values[key] = view[key] = rng.integers(0, 99, size=shape)
        assert_equal(view, values)


def test_slices_take_the_layout_that_fits():
    view = kokkos.array([4, 5, 6])
    assert view[1:3].layout == view[1, 2].layout == kokkos.LayoutRight
    assert view[..., 1].layout == kokkos.LayoutStride
    assert view.T.layout == kokkos.LayoutLeft


def test_assignment_takes_lists_and_views_of_other_types():
    view = kokkos.array([2, 3])
    view[0] = [1, 2, 3]
    view[1] = to_view(np.array([4, 5, 6], "int16"))
    assert_equal(view, np.array([[1.0, 2, 3], [4, 5, 6]]))
    with pytest.raises(ValueError, match=r"shape \(2,\) to shape \(3,\)"):
        view[0] = [1, 2]


@pytest.mark.parametrize(
    "key", ["a", 1.5, (0, 1.0), np.array([True, False]), [True, False], True, [0], (..., ...)]
)
def test_other_keys_are_refused(key):
    with pytest.raises((TypeError, IndexError)):
        kokkos.array([2, 2])[key]


def test_iteration():
    assert list(to_view(np.arange(3))) == [0, 1, 2]
    assert list(reversed(to_view(np.arange(3)))) == [2, 1, 0]
    for dynamic in (False, True):
        rows = to_view(VALUES[0, 0], dynamic=dynamic)
        assert [list(row) for row in rows] == VALUES[0, 0].tolist()


def test_transpose():
    view = to_view(VALUES)
    assert_equal(view.T, VALUES.T)
    assert_equal(view.transpose(1, -1, 0, 2), VALUES.transpose(1, -1, 0, 2))
    assert_equal(np.transpose(view, (3, 0, 1, 2)), VALUES.transpose(3, 0, 1, 2))
    with pytest.raises(ValueError, match="not an order"):
        view.transpose(0, 0, 1, 2)


def test_repr_shows_label_shape_and_values():
    text = repr(kokkos.array(np.array([[1, 2], [3, 4]]), label="ids"))
    assert text.startswith("KokkosView_int64_HostSpace_LayoutRight_2('ids', shape=[2, 2]")
    assert "[3, 4]" in text
    assert len(repr(kokkos.array([1000, 1000]))) < 500


@pytest.mark.filterwarnings("ignore:Casting complex")
@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=str)
@pytest.mark.parametrize(("source", "target"), list(zip(DTYPES, np.roll(DTYPES, 5), strict=True)))
def test_astype(source, target, space):
    values = (VALUES * (0.75 + 0.5j)).astype(source)
    view = to_view(values, space=space)
    assert_equal(view.astype(str(target)), values.astype(target))
    assert_equal(view[:, ::-1, 1:].astype(str(target)), values[:, ::-1, 1:].astype(target))


def test_astype_copies_unless_told_not_to():
    view = to_view(VALUES)
    assert view.astype("float64", copy=False) is view
    assert not np.shares_memory(view.astype("float64"), view)


@pytest.mark.filterwarnings("ignore:(overflow|invalid value) encountered")
@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=str)
def test_float16_rounds_exactly_as_numpy(space):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    wide = halves.astype(np.float64)
    assert_equal(to_view(halves, space=space).astype("float64"), wide)
    ties = (wide[:-1] + wide[1:]) / 2
    near = [wide, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), [65520, 1e300, 1e-300]]
    near = np.concatenate(near)
    assert_equal(to_view(near, space=space).astype("float16"), near.astype(np.float16))


def test_bfloat16_is_the_top_of_a_float32():
    values = np.random.default_rng(8).normal(size=1000).astype(np.float32)
    bits = values.view(np.uint32)
    expected = ((bits + 0x7FFF + ((bits >> 16) & 1)) & 0xFFFF0000).view(np.float32)
    view = to_view(values).astype("bfloat16")
    assert view.dtype == kokkos.bfloat16
    assert list(view) == expected.tolist()
    assert_equal(view[::-1].create_mirror().astype("float32"), expected[::-1])
    with pytest.raises(TypeError, match="bfloat16"):
        np.asarray(view)


@pytest.mark.parametrize("space", SPACES, ids=str)
@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_pickling_keeps_class_label_and_values(protocol, space):
    whole = to_view(VALUES, space=space, layout=kokkos.LayoutLeft, label="état")
    for view in (whole, whole[:, ::2, ::-1], whole[0, 0, 0, 0, ...], whole[:0]):
        restored = pickle.loads(pickle.dumps(view, protocol))
        assert (type(restored), restored.label) == (type(view), "état")
        assert_equal(restored, to_numpy(view))


def test_a_copy_has_its_own_memory():
    view = to_view(VALUES, dynamic=True)
    copy.deepcopy(view)[0, 0, 0, 1] = -1
    assert_equal(view, VALUES)


def test_a_pickles_elements_may_travel_out_of_band():
    view, buffers = to_view(VALUES), []
    stream = pickle.dumps(view, 5, buffer_callback=buffers.append)
    restored = pickle.loads(stream, buffers=buffers)
    view[...] = 0
    assert len(stream) < view.nbytes
    assert_equal(restored, VALUES)


def test_a_copy_keeps_a_subclass():
    class Field(kokkos.KokkosView_float64_HostSpace_LayoutRight_1):
        pass

    field = Field("rho", [3])
    field.unit, field[1] = "kg", 2
    twin = copy.copy(field)
    assert (type(twin), twin.unit, list(twin)) == (Field, "kg", [0, 2, 0])


@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=str)
@pytest.mark.parametrize("side", [5, 300])
def test_assignment_converts_whatever_the_strides(side, space):
    values = np.random.default_rng(side).random((side, side + 1)) * 100
    source = to_view(values, space=space, order="C")
    target = kokkos.array([side + 1] * 2, dtype="float32", space=space, order="C")
    expected = to_numpy(target)
    for key, view, array in [
        (np.s_[1:], source, values),
        (np.s_[:, 1:], source.T, values.T),
        (np.s_[::-1], source[3], values[3]),
        (np.s_[:-1, ::-1], values, values),
    ]:
        target[key], expected[key] = view, array
        assert_equal(target, expected)


def test_converting_assignment_may_overlap():
    memory = np.arange(2000.0)
    narrow = memory.view("float32")[1000:3000]
    kokkos.array(narrow)[...] = kokkos.array(memory)
    assert np.array_equal(narrow, np.arange(2000))


def test_only_rank_0_is_a_number():
    digits = to_view(np.array([[49, 50]], "uint8"))
    assert (int(digits[0, 1, ...]), float(digits[0, 0, ...])) == (50, 49.0)
    assert (50 in digits, 51 in digits) == (True, False)
    with pytest.raises(TypeError, match="rank 1"):
        int(digits[0])
