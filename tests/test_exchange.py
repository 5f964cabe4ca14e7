"""The buffer protocol and DLPack on the host."""

import array
import ctypes
import gc
import hashlib
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import kokkos
from support import DTYPES, assert_equal, random_array, to_view


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OldDLPack(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("key", [..., np.s_[::-1, 1:, ::2], np.s_[0, 0, 0, ...]])
def test_dlpack_aliases_both_ways(dtype, key):
    values = random_array(np.random.default_rng(9), (3, 4, 5), dtype)[key]
    view = kokkos.array(OnlyDLPack(values))
    back = np.from_dlpack(view)
    assert np.shares_memory(back, values)
    assert back.flags.writeable
    np.testing.assert_array_equal(back, values, strict=True)


def test_dlpack_carries_bfloat16():
    view = kokkos.array([2], dtype="bfloat16")
    kokkos.array(OnlyDLPack(view))[1] = 1.5
    assert list(view) == [0, 1.5]


def test_dlpack_keeps_the_read_only_flag():
    values = np.broadcast_to(1.0, (3,))
    view = kokkos.array(OnlyDLPack(values))
    assert view.readonly
    assert not np.from_dlpack(view).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        view.__dlpack__()
    assert np.from_dlpack(view, copy=True).flags.writeable


def test_an_unversioned_tensor_is_read_only():
    view = kokkos.array(OldDLPack(to_view(np.arange(3))))
    assert view.readonly
    assert list(view) == [0, 1, 2]


@pytest.mark.parametrize("options", [{}, {"max_version": (1, 0)}])
@pytest.mark.parametrize("consumed", [False, True])
def test_a_capsule_frees_its_memory_once(options, consumed):
    values = np.arange(3.0)
    alive = weakref.ref(values)
    capsule = kokkos.array(values).__dlpack__(**options)
    del values
    assert alive() is not None
    if consumed:
        assert list(kokkos.array(capsule)) == [0, 1, 2]
        with pytest.raises(ValueError, match="consumed"):
            kokkos.array(capsule)
    del capsule
    assert alive() is None


def test_dlpack_options():
    view = to_view(np.arange(3.0))
    assert view.__dlpack_device__() == (1, 0)
    assert not np.shares_memory(np.from_dlpack(view, copy=True), view)
    assert np.shares_memory(np.from_dlpack(view, device="cpu", copy=False), view)
    with pytest.raises(ValueError, match="stream"):
        view.__dlpack__(stream=1)
    with pytest.raises(BufferError, match="device"):
        view.__dlpack__(dl_device=(2, 0))
    assert not hasattr(view, "__cuda_array_interface__")


def test_other_buffers_are_wrapped():
    assert_equal(kokkos.array(array.array("l", [1, 2])), np.array([1, 2]))
    assert_equal(kokkos.array((ctypes.c_float * 2)(1, 2)), np.array([1, 2], "f4"))
    assert kokkos.array(b"ab").readonly
    data = bytearray(2)
    view = kokkos.array(data)
    with pytest.raises(BufferError):
        data.extend(b"moved")
    del view
    data.extend(b"free")


def test_a_request_without_strides_needs_c_order():
    values = np.arange(6.0).reshape(2, 3)
    assert hashlib.sha1(to_view(values)).digest() == hashlib.sha1(values).digest()
    with pytest.raises(BufferError, match="contiguous"):
        hashlib.sha1(to_view(values, layout=kokkos.LayoutLeft))


@pytest.mark.parametrize(
    ("source", "error", "cause"),
    [
        (np.zeros(3, ">f8"), TypeError, "byte order"),
        (np.zeros(3, object), TypeError, "Python objects"),
        (np.zeros(3, "i4,f4"), TypeError, "structured"),
        (np.zeros(3, "U2"), TypeError, "cannot hold"),
        (np.zeros(3, np.longdouble), TypeError, "cannot hold"),
        (np.zeros(3, "M8[s]"), ValueError, "dtype"),
        (np.zeros(25, "u1")[1:].view("f8"), ValueError, "misaligned"),
        (np.zeros(3, "f8,i4")["f0"], ValueError, "misaligned"),
        (np.zeros([1] * 9), ValueError, "rank 9"),
        ({1: 2}, TypeError, "expected an array"),
    ],
)
def test_arrays_that_a_view_cannot_describe(source, error, cause):
    with pytest.raises(error, match=cause):
        kokkos.array(source)


def test_cycles_of_exchange_leak_nothing(warm_sandbox):
    growth = warm_sandbox.quiet(
        """
        import numpy as np

        def resident_pages():
            with open("/proc/self/statm") as status:
                return int(status.read().split()[1])

        def cycles(count):
            for _ in range(count):
                view = kokkos.array(np.asarray(kokkos.array([8, 8])))
                np.from_dlpack(kokkos.array(view[1:].__dlpack__(max_version=(1, 0))))
                view.__dlpack__(), view.shape, view.label, view[0, 0]

        cycles(1000)
        kokkos.jit.wait()
        before = resident_pages()
        cycles(100_000)
        print(resident_pages() - before)
    """,
        env={"ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=0"},
    )
    assert int(growth) < 100


def test_a_copy_that_a_producer_makes_unasked_is_read_only():
    class Copying(OnlyDLPack):
        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options, copy=True)

    values = np.zeros(3)
    with pytest.raises(ValueError, match="read-only"):
        kokkos.deep_copy(Copying(values), 1.0)
    assert not kokkos.array(values.__dlpack__(max_version=(1, 0), copy=True)).readonly


def test_any_build_takes_pinned_memory():
    class Pinned(OnlyDLPack):
        def __dlpack_device__(self):
            return 3, 0

    assert list(kokkos.array(Pinned(np.arange(2)))) == [0, 1]


def test_numpy_is_told_where_it_cannot_avoid_a_copy():
    with pytest.raises(ValueError, match="needs a copy"):
        kokkos.array([2]).__array__("float32", copy=False)


def test_a_layout_that_contradicts_the_array_is_refused():
    values = np.arange(12.0).reshape(3, 4)
    left_class = type(kokkos.array([1, 1], layout=kokkos.LayoutLeft))
    for wrap in [
        lambda: kokkos.array(values, layout=kokkos.LayoutLeft),
        lambda: kokkos.array(values, order="F"),
        lambda: kokkos.array(values.T, layout=kokkos.LayoutRight),
        lambda: kokkos.array(values[:, ::2], layout=kokkos.LayoutRight),
        lambda: left_class(values, [3, 4]),
    ]:
        with pytest.raises(ValueError, match="cannot wrap an array in Layout"):
            wrap()
    for part, layout in [(values[:1], kokkos.LayoutLeft), (values.T, kokkos.LayoutStride)]:
        assert_equal(kokkos.array(part, layout=layout), part)


def test_masked_elements_are_never_shown():
    masked = np.ma.masked_equal([3.0, -9999.0, 4.0], -9999.0)
    add = kokkos.compile("void add(int64_t i, double& sum, auto x) { sum += x(i); }").add
    for use in [
        kokkos.array,
        lambda given: kokkos.deep_copy(kokkos.array([3]), given),
        lambda given: kokkos.array([3]).__setitem__(..., given),
        lambda given: kokkos.parallel_reduce(3, add, given),
    ]:
        with pytest.raises(TypeError, match="masked"):
            use(masked)
    assert kokkos.array(np.ma.array([3.0, 4.0])).sum() == 7


def test_an_array_interface_alone_is_enough():
    values = np.zeros((2, 6))[:, ::2]
    field = SimpleNamespace(__array_interface__=values.__array_interface__)
    kokkos.array(field)[1, 2] = 5
    assert values[1, 2] == 5
    field.__array_interface__ |= {"data": (values.ctypes.data, True)}
    assert kokkos.array(field).readonly


class Annotated(np.ndarray):
    pass


@pytest.mark.parametrize("key", [None, np.s_[::2]], ids=["whole", "subview"])
@pytest.mark.parametrize(
    "make",
    [
        lambda: np.ones(8).view(Annotated),
        lambda: type("Bytes", (bytearray,), {})(b"\1" * 8),
        lambda: OnlyDLPack(np.ones(8)),
    ],
    ids=["NumPy", "buffer", "DLPack"],
)
def test_a_view_on_its_own_array_is_collected_once_nothing_else_holds_it(make, key):
    lender = make()
    lender.ours = kokkos.array(lender) if key is None else kokkos.array(lender)[key]
    alive, capsule = weakref.ref(lender), lender.ours.__dlpack__()
    del lender
    gc.collect()
    assert alive().ours[1] == 1
    del capsule
    gc.collect()
    assert alive() is None
