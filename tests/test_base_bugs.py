"""Inputs on which pykokkos-base crashes or answers wrongly."""

import gc

import numpy as np
import pytest

import kokkos
from support import needs_cuda


@pytest.fixture
def a():
    return np.arange(6.0).reshape(2, 3)


def test_fortran_order_is_detected(a):
    assert kokkos.array(np.asfortranarray(a))[0, 1] == 1
    assert kokkos.unmanaged_array(a, layout=kokkos.LayoutLeft)[0, 1] == 2


def test_strides_are_kept(a):
    assert kokkos.unmanaged_array(a[:, ::2], layout=kokkos.LayoutRight)[0, 1] == 2
    assert list(kokkos.array(a[0, ::-1])) == [2, 1, 0]


def test_a_wrapped_buffer_is_held():
    mirror = kokkos.array(np.ones(9)).create_mirror_view()
    gc.collect()
    litter = [np.zeros(9) for _ in range(100)]
    assert list(mirror) == [1] * 9
    assert not np.any(litter)


def test_a_buffer_must_match_shape_and_type():
    with pytest.raises(ValueError, match="needs 9 elements"):
        kokkos.array("x", [9], array=np.ones(2))
    with pytest.raises(TypeError, match="float32"):
        kokkos.KokkosView_float64_HostSpace_LayoutRight_1(np.ones(4, "f4"), [4])


def test_read_only_data_is_not_written(a):
    a.flags.writeable = False
    view = kokkos.array(a)
    for key in [(0, 0), 0, ...]:
        with pytest.raises(ValueError, match="read-only"):
            view[key] = 7
    with pytest.raises(ValueError, match="read-only"):
        kokkos.deep_copy(view[1:], 7)
    assert not np.asarray(view).flags.writeable
    assert 7 not in a


def test_indices_are_checked():
    with pytest.raises(IndexError):
        kokkos.array([2])[5]
    with pytest.raises(IndexError):
        kokkos.KokkosView_float64_HostSpace_LayoutRight_1()[0]
    assert list(kokkos.array([2])) == [0, 0]


def test_a_dynamic_view_has_its_true_shape():
    view = kokkos.array([3, 1], dynamic=True)
    assert (view.shape, view.ndim, np.asarray(view).shape) == ([3, 1], 2, (3, 1))


def test_a_dynamic_view_has_rank_seven_and_needs_every_index():
    assert kokkos.array([2] * 7, dynamic=True)[(1,) * 7] == 0
    with pytest.raises(IndexError, match="rank 2"):
        kokkos.array([2, 2], dynamic=True)[1]


@needs_cuda
def test_the_host_does_not_touch_device_memory():
    view = kokkos.array([2], space=kokkos.CudaSpace)
    for touch in (lambda: view[0], lambda: np.array(view), lambda: list(view)):
        with pytest.raises(TypeError, match="create_mirror_view"):
            touch()
    mislabelled = np.arange(2.0)
    wrapped = kokkos.array(mislabelled, space=kokkos.CudaSpace)
    assert np.shares_memory(np.asarray(wrapped), mislabelled)
    kokkos.deep_copy(view, wrapped)
    assert list(view.create_mirror()) == [0, 1]


def test_a_view_may_outlive_finalize(warm_sandbox):
    assert warm_sandbox.quiet("v = kokkos.array([2]); kokkos.finalize(); del v; print(1)") == "1"


def test_first_use_initializes_and_finalize_is_final(warm_sandbox):
    result = warm_sandbox.run(
        """
        kokkos.array([2])
        print(kokkos.initialize(), kokkos.finalize(), kokkos.finalize())
        kokkos.initialize()
        """,
        status=1,
    )
    assert result.stdout == "False True False\n"
    assert "RuntimeError: Kokkos has been finalized" in result.stderr


def test_names_work_where_members_do():
    assert kokkos.get_execution_space("Serial") == 0
    assert kokkos.convert_dtype("float64") is np.float64
    assert kokkos.read_dtype("float64") == kokkos.float64
    assert kokkos.array([2], dtype="float64").dtype == np.float64


def test_spaces_and_devices_resolve_by_meaning():
    assert kokkos.get_device_available(kokkos.Cuda) == kokkos.get_device_available("Cuda")
    assert kokkos.random_pool(64, kokkos.OpenMP).device == kokkos.device.OpenMP
    assert kokkos.random_pool(64, kokkos.Serial).device == kokkos.device.Serial
    assert kokkos.array([2], space=kokkos.DefaultExecutionSpace).space == kokkos.DefaultMemorySpace
    assert kokkos.array([2], space=kokkos.OpenMP).space == kokkos.HostSpace


def test_members_have_their_own_name_and_identity():
    assert kokkos.HostSpace.name == "HostSpace"
    assert kokkos.Unmanaged != kokkos.LayoutLeft
    assert kokkos.Unmanaged == 1


def test_reading_an_atomic_element_leaves_it_alone():
    element = kokkos.array([2], trait=kokkos.Atomic)[0]
    gc.collect()
    assert (element + 3, element - 1, element) == (3, -1, 0)


@pytest.mark.parametrize("options", [{"trait": kokkos.Atomic}, {"dynamic": True}])
def test_copies_cross_traits_and_kinds(a, options):
    view = kokkos.array([2, 3], **options)
    kokkos.deep_copy(view, kokkos.array(a))
    assert np.array_equal(view, a)


def test_python_complex_numbers_are_stored():
    view = kokkos.array([1], dtype=kokkos.complex_float64_dtype)
    view[0] = 1 + 2j
    view[0] *= 3
    assert view[0] == 3 + 6j
    assert isinstance(view[0], kokkos.complex_float64)


@pytest.mark.parametrize("ending", ["kokkos.finalize()", ""])
def test_the_finalize_callback_runs_once(warm_sandbox, ending):
    script = "kokkos.tools.set_finalize_callback(lambda: print('end')); kokkos.initialize()\n"
    assert warm_sandbox.quiet(script + ending) == "end"


def test_callbacks_are_safe_during_release_and_exit(warm_sandbox):
    result = warm_sandbox.run("""
        kept = kokkos.array([2])
        kokkos.tools.set_deallocate_data_callback(lambda *_: 1 / 0)
        kokkos.array([2])
        print("alive")
    """)
    assert result.stdout == "alive\n"
    assert "ZeroDivisionError" in result.stderr


def test_a_contradicting_dtype_is_refused(a):
    with pytest.raises(TypeError, match="float64 as int32"):
        kokkos.array(a, dtype=kokkos.int32)


def test_a_pool_has_a_default_seed():
    assert kokkos.random_pool(64, kokkos.device.Serial).seed != 0
