"""The surface of pykokkos-base."""

import operator
import pickle

import numpy as np
import pytest

import kokkos
from support import HAS_CUDA

ENUMS = [kokkos.dtype, kokkos.device, kokkos.memory_space, kokkos.layout, kokkos.memory_trait]


def test_package_names():
    assert kokkos.__version__ == kokkos.version == ".".join(map(str, kokkos.version_info))
    assert {"compiler", "compiler_id", "build_type", "system_name"} <= set(kokkos.build_info)
    assert all(hasattr(kokkos, name) for name in kokkos.__all__)
    assert (kokkos.utility.array, kokkos.utility.unmanaged_array) == (
        kokkos.array,
        kokkos.unmanaged_array,
    )
    assert (kokkos.backend_version.openmp > 0) == kokkos.get_device_available("OpenMP")
    assert (kokkos.max_concrete_rank, len(kokkos.dtypes)) == (8, 12)


@pytest.mark.parametrize("enum", ENUMS, ids=lambda enum: enum.__name__)
def test_enum_members(enum):
    for name, member in enum.__members__.items():
        assert hasattr(kokkos, name)
        assert member == enum(int(member)) == operator.index(member) == member.value
        assert hash(member) == hash(int(member))
        assert pickle.loads(pickle.dumps(member)) == member
        assert member not in (None, np.bool_, "text")


def test_enum_numbers_and_text():
    numbers = [kokkos.uint8, kokkos.double, kokkos.device.Cuda, kokkos.CudaUVMSpace, kokkos.Atomic]
    assert numbers == [4, 9, 3, 2, 3]
    assert (str(kokkos.uint8), repr(kokkos.uint8)) == ("dtype.uint8", "<dtype.uint8: 4>")
    assert kokkos.OpenMP == kokkos.HostSpace


def test_queries():
    assert kokkos.get_dtype(kokkos.double) == kokkos.get_dtype(9) == "float64"
    assert kokkos.get_dtype("double") == 9
    assert kokkos.get_memory_space(kokkos.Cuda) == "CudaSpace"
    assert (kokkos.get_layout(1), kokkos.get_memory_trait("Atomic")) == ("LayoutLeft", 3)
    assert kokkos.get_host_accessible(kokkos.HostSpace)
    assert not kokkos.get_host_accessible(kokkos.HBWSpace)
    assert kokkos.get_memory_space_available("CudaSpace") == HAS_CUDA
    with pytest.raises(ValueError, match="Nowhere"):
        kokkos.get_memory_space("Nowhere")
    with pytest.raises(RuntimeError, match="Nowhere"):
        kokkos.get_device_available("Nowhere")


def test_dtype_helpers():
    assert kokkos.convert_dtype(kokkos.complex_double_dtype) is np.complex128
    assert kokkos.read_dtype(np.dtype("uint16")) == kokkos.read_dtype(5) == kokkos.uint16
    for unknown in (object, None, "nothing", 99):
        assert kokkos.read_dtype(unknown) is unknown


def test_calling_forms():
    positional = kokkos.array("", [2, 3], None, None, 2, 0, 1, None)
    assert type(positional).__name__ == "KokkosView_int32_HostSpace_LayoutLeft_2"
    assert positional.label == ""
    assert kokkos.array([2, 3], order="f").layout == kokkos.LayoutLeft
    assert kokkos.array([2, 3]).label == "KokkosView<float64**, LayoutRight, HostSpace>"
    atomic = kokkos.array([2], dynamic=True, trait=kokkos.Atomic)
    assert atomic.label == "KokkosDynRankView<float64, LayoutRight, HostSpace, Atomic>"
    assert kokkos.array("x", [2, 2], array=np.arange(6.0))[1, 1] == 3


def test_classes_are_made_on_demand():
    name = "KokkosView_complex_float32_dtype_HostSpace_LayoutLeft_RandomAccess_5"
    cls = getattr(kokkos, name)
    assert cls is getattr(kokkos.libpykokkos, name)
    assert (cls.__name__, cls.__module__) == (name, "kokkos.libpykokkos")
    assert type(cls("x", [1, 2, 3, 4, 5])) is cls
    assert cls().shape == [0] * 5
    with pytest.raises(TypeError, match="shape"):
        cls("x", [1])
    for absent in ("HostSpace_LayoutRight_9", "HIPSpace_LayoutRight_1", "HostSpace_1"):
        assert not hasattr(kokkos, f"KokkosView_float64_{absent}")


def test_cpp_type():
    name = kokkos.array([1, 1]).cpp_type
    assert name.startswith("Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace")


def test_views_hash_and_compare_by_identity():
    a, b = kokkos.array([0]), kokkos.array([0])
    assert len({a, b, a}) == 2
    assert a != b
    assert a


@pytest.mark.parametrize("cls", [kokkos.complex_float32, kokkos.complex_float64])
def test_complex_scalars(cls):
    z = cls(1, 2)
    assert (z.real_const(), z.imag_mutable()) == (1, 2)
    for operation in (operator.add, operator.sub, operator.mul, operator.truediv):
        assert type(operation(z, 2)) is cls
        assert operation(z, cls(0, 2)) == operation(1 + 2j, 2j)
    z.imag_set(0)
    assert z == 1
    assert (cls(0.1).real == 0.1) == (cls is kokkos.complex_float64)


def test_atomic_elements():
    view = kokkos.array([2], dtype="int32", trait=kokkos.Atomic)
    element = view[0]
    assert type(element) is kokkos.KokkosAtomicDataElement_int32_HostSpace_LayoutRight_Atomic_1
    element.inc()
    element *= -7
    element /= 2
    view[1] += element
    view[1].dec()
    assert np.asarray(view).tolist() == [-3, -4]
    assert view[1] < element <= -3
    assert str(kokkos.array([1], trait=kokkos.Atomic)[0]) == "0.000000"
    wide = kokkos.array([1], dtype="complex128", trait=kokkos.Atomic)
    wide[0] += 1 + 2j
    assert str(wide[0]) == "(1.000000+2.000000i)"


def test_pools_and_execution_spaces():
    for device in filter(kokkos.get_device_available, kokkos.devices):
        assert getattr(kokkos, f"KokkosExecutionSpace_{device.name}")().device == device
        pool = kokkos.random_pool(1024, device, seed=5)
        assert (type(pool).__name__, pool.seed) == (f"KokkosXorShift1024Pool_{device.name}", 5)
        assert getattr(kokkos, f"KokkosXorShift64Pool_{device.name}")(3, 8).seed == 3
    assert not hasattr(kokkos, "KokkosExecutionSpace_HIP")
    with pytest.raises(ValueError, match="64 or 1024"):
        kokkos.random_pool(32, kokkos.DefaultHostExecutionSpace)
    with pytest.raises(ValueError, match="seed"):
        kokkos.random_pool(64, kokkos.DefaultHostExecutionSpace, seed="x")
