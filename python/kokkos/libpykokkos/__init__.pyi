import builtins
import sys
from collections.abc import Callable, Iterator, Sequence
from types import EllipsisType
from typing import Any, ClassVar, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from typing_extensions import CapsuleType, Never, Self, disjoint_base

from . import backend_version as backend_version
from . import tools as tools

# Members named int, float and bool hide the built-in ones in this module.
_Int: TypeAlias = builtins.int
_Float: TypeAlias = builtins.float
_Bool: TypeAlias = builtins.bool
_Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
_Index: TypeAlias = SupportsIndex | slice | EllipsisType | None
# A member, or its number or name.
_Choice: TypeAlias = _Enum | _Int | str
_Axis: TypeAlias = SupportsIndex | range
_Axes: TypeAlias = _Axis | Sequence[_Axis]
_Reducers: TypeAlias = Reducer | Sequence[Reducer]
_View = TypeVar("_View", bound=View)
_Where: TypeAlias = ExecutionSpace | _Choice | None
# Name, result, comment, each parameter's name, type and default, and whether it is variadic.
_Overload: TypeAlias = tuple[str, str, str, list[tuple[str, str, str]], _Bool]

class _Pybind11Type(type): ...

class _Enum(metaclass=_Pybind11Type):
    __members__: ClassVar[dict[str, Any]]
    def __init__(self, value: SupportsIndex) -> None: ...
    def __index__(self) -> _Int: ...
    def __int__(self) -> _Int: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> _Int: ...

class dtype(_Enum):
    @property
    def dtype(self) -> np.dtype[Any]: ...
    int8: ClassVar[_Dtype]
    int16: ClassVar[_Dtype]
    int32: ClassVar[_Dtype]
    int64: ClassVar[_Dtype]
    uint8: ClassVar[_Dtype]
    uint16: ClassVar[_Dtype]
    uint32: ClassVar[_Dtype]
    uint64: ClassVar[_Dtype]
    float32: ClassVar[_Dtype]
    float64: ClassVar[_Dtype]
    complex_float32_dtype: ClassVar[_Dtype]
    complex_float64_dtype: ClassVar[_Dtype]
    bool: ClassVar[_Dtype]
    float16: ClassVar[_Dtype]
    bfloat16: ClassVar[_Dtype]
    signed_char: ClassVar[_Dtype]
    short: ClassVar[_Dtype]
    int: ClassVar[_Dtype]
    long: ClassVar[_Dtype]
    unsigned_char: ClassVar[_Dtype]
    unsigned_short: ClassVar[_Dtype]
    unsigned: ClassVar[_Dtype]
    unsigned_int: ClassVar[_Dtype]
    unsigned_long: ClassVar[_Dtype]
    float: ClassVar[_Dtype]
    double: ClassVar[_Dtype]
    complex_float_dtype: ClassVar[_Dtype]
    complex64: ClassVar[_Dtype]
    complex_double_dtype: ClassVar[_Dtype]
    complex128: ClassVar[_Dtype]
    bool_: ClassVar[_Dtype]
    half: ClassVar[_Dtype]

class device(_Enum):
    Serial: ClassVar[_Device]
    Threads: ClassVar[_Device]
    OpenMP: ClassVar[_Device]
    Cuda: ClassVar[_Device]
    HPX: ClassVar[_Device]
    HIP: ClassVar[_Device]
    SYCL: ClassVar[_Device]
    OpenMPTarget: ClassVar[_Device]
    DefaultExecutionSpace: ClassVar[_Device]
    DefaultHostExecutionSpace: ClassVar[_Device]

class memory_space(_Enum):
    HostSpace: ClassVar[_MemorySpace]
    CudaSpace: ClassVar[_MemorySpace]
    CudaUVMSpace: ClassVar[_MemorySpace]
    CudaHostPinnedSpace: ClassVar[_MemorySpace]
    HBWSpace: ClassVar[_MemorySpace]
    HIPSpace: ClassVar[_MemorySpace]
    HIPHostPinnedSpace: ClassVar[_MemorySpace]
    HIPManagedSpace: ClassVar[_MemorySpace]
    OpenMPTargetSpace: ClassVar[_MemorySpace]
    SYCLSharedUSMSpace: ClassVar[_MemorySpace]
    SYCLDeviceUSMSpace: ClassVar[_MemorySpace]
    Host: ClassVar[_MemorySpace]
    Serial: ClassVar[_MemorySpace]
    Threads: ClassVar[_MemorySpace]
    OpenMP: ClassVar[_MemorySpace]
    HPX: ClassVar[_MemorySpace]
    Cuda: ClassVar[_MemorySpace]
    HIP: ClassVar[_MemorySpace]
    OpenMPTarget: ClassVar[_MemorySpace]
    SYCL: ClassVar[_MemorySpace]
    DefaultMemorySpace: ClassVar[_MemorySpace]
    DefaultHostMemorySpace: ClassVar[_MemorySpace]

class layout(_Enum):
    LayoutRight: ClassVar[_Layout]
    LayoutLeft: ClassVar[_Layout]
    LayoutStride: ClassVar[_Layout]

class memory_trait(_Enum):
    Managed: ClassVar[_MemoryTrait]
    Unmanaged: ClassVar[_MemoryTrait]
    RandomAccess: ClassVar[_MemoryTrait]
    Atomic: ClassVar[_MemoryTrait]
    Restrict: ClassVar[_MemoryTrait]
    Aligned: ClassVar[_MemoryTrait]

_Dtype: TypeAlias = dtype
_Device: TypeAlias = device
_MemorySpace: TypeAlias = memory_space
_Layout: TypeAlias = layout
_MemoryTrait: TypeAlias = memory_trait

int8: dtype
int16: dtype
int32: dtype
int64: dtype
uint8: dtype
uint16: dtype
uint32: dtype
uint64: dtype
float32: dtype
float64: dtype
complex_float32_dtype: dtype
complex_float64_dtype: dtype
bool: dtype
float16: dtype
bfloat16: dtype
signed_char: dtype
short: dtype
int: dtype
long: dtype
unsigned_char: dtype
unsigned_short: dtype
unsigned: dtype
unsigned_int: dtype
unsigned_long: dtype
float: dtype
double: dtype
complex_float_dtype: dtype
complex64: dtype
complex_double_dtype: dtype
complex128: dtype
bool_: dtype
half: dtype
Serial: memory_space
Threads: memory_space
OpenMP: memory_space
Cuda: memory_space
HPX: memory_space
HIP: memory_space
SYCL: memory_space
OpenMPTarget: memory_space
DefaultExecutionSpace: device
DefaultHostExecutionSpace: device
HostSpace: memory_space
CudaSpace: memory_space
CudaUVMSpace: memory_space
CudaHostPinnedSpace: memory_space
HBWSpace: memory_space
HIPSpace: memory_space
HIPHostPinnedSpace: memory_space
HIPManagedSpace: memory_space
OpenMPTargetSpace: memory_space
SYCLSharedUSMSpace: memory_space
SYCLDeviceUSMSpace: memory_space
Host: memory_space
DefaultMemorySpace: memory_space
DefaultHostMemorySpace: memory_space
LayoutRight: layout
LayoutLeft: layout
LayoutStride: layout
Managed: memory_trait
Unmanaged: memory_trait
RandomAccess: memory_trait
Atomic: memory_trait
Restrict: memory_trait
Aligned: memory_trait
dtypes: tuple[dtype, ...]
devices: tuple[device, ...]
memory_spaces: tuple[memory_space, ...]
layouts: tuple[layout, ...]
memory_traits: tuple[memory_trait, ...]

version: str
version_info: tuple[_Int, _Int, _Int]
build_info: dict[str, str]
max_concrete_rank: _Int

class CompileError(RuntimeError):
    file: str | None
    line: _Int | None
    message: str | None
    output: str | None

class CallError(CompileError, TypeError): ...
class CompileWarning(UserWarning): ...
class ShapeError(ValueError, RuntimeError): ...
class RankError(ShapeError, TypeError): ...
class UnavailableError(ValueError, RuntimeError, AttributeError): ...
class IndexCountError(IndexError, TypeError): ...
class RangeError(OverflowError, TypeError): ...

@disjoint_base
class View:
    def __new__(cls, *label_or_array_and_shape: Any) -> Self: ...
    @property
    def shape(self) -> list[_Int]: ...
    @property
    def strides(self) -> tuple[_Int, ...]: ...
    @property
    def ndim(self) -> _Int: ...
    @property
    def size(self) -> _Int: ...
    @property
    def itemsize(self) -> _Int: ...
    @property
    def nbytes(self) -> _Int: ...
    @property
    def dtype(self) -> Any: ...
    @property
    def label(self) -> str: ...
    @property
    def space(self) -> _MemorySpace: ...
    @property
    def memory_space(self) -> _MemorySpace: ...
    @property
    def memory_kind(self) -> str: ...
    @property
    def layout(self) -> _Layout: ...
    @property
    def trait(self) -> _MemoryTrait: ...
    @property
    def memory_trait(self) -> _MemoryTrait: ...
    @property
    def dynamic(self) -> _Bool: ...
    @property
    def readonly(self) -> _Bool: ...
    @property
    def cpp_type(self) -> str: ...
    @property
    def T(self) -> View: ...
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...
    def deep_copy(self, src: object) -> None: ...
    def create_mirror(self, copy: _Bool = True) -> View: ...
    def create_mirror_view(self, copy: _Bool = True) -> View: ...
    def astype(self, dtype: object, copy: _Bool = True) -> View: ...
    def transpose(self, *axes: _Shape | None) -> View: ...
    def sum(self, axis: _Shape | None = None, dtype: object = None, out: object = None) -> Any: ...
    def min(self, axis: _Shape | None = None, out: object = None) -> Any: ...
    def max(self, axis: _Shape | None = None, out: object = None) -> Any: ...
    def __bool__(self) -> _Bool: ...
    def __len__(self) -> _Int: ...
    def __iter__(self) -> Iterator[Any]: ...
    def __getitem__(self, key: _Index | Sequence[_Index], /) -> Any: ...
    def __setitem__(self, key: _Index | Sequence[_Index], value: object, /) -> None: ...
    def __delitem__(self, key: object, /) -> None: ...
    if sys.version_info >= (3, 12):
        def __buffer__(self, flags: _Int, /) -> memoryview: ...
        def __release_buffer__(self, buffer: memoryview, /) -> None: ...

    def __array__(self, dtype: Any = None, copy: _Bool | None = None) -> np.ndarray[Any, Any]: ...
    def __dlpack__(
        self,
        *,
        stream: _Int | None = None,
        max_version: tuple[_Int, _Int] | None = None,
        dl_device: tuple[_Int, _Int] | None = None,
        copy: _Bool | None = None,
    ) -> CapsuleType: ...
    def __dlpack_device__(self) -> tuple[_Int, _Int]: ...
    def __contains__(self, value: object, /) -> _Bool: ...
    def __int__(self) -> _Int: ...
    def __float__(self) -> _Float: ...
    def _flattened(self) -> View: ...
    def _is_in_a_message(self) -> _Bool: ...
    def _read_only(self) -> View: ...
    def _update(self, function: Callable[[Any], Any] | None = None) -> Any: ...

class _Complex(complex):
    __hash__: ClassVar[None]  # type: ignore[assignment]
    def real_const(self) -> _Float: ...
    def real_mutable(self) -> _Float: ...
    def imag_const(self) -> _Float: ...
    def imag_mutable(self) -> _Float: ...
    def real_set(self, value: _Float, /) -> None: ...
    def imag_set(self, value: _Float, /) -> None: ...

class complex_float32(_Complex): ...
class complex_float64(_Complex): ...

class ExecutionSpace(metaclass=_Pybind11Type):
    def __init__(
        self, device: _Choice, stream: object = None, manage_stream: _Bool = False
    ) -> None: ...
    @property
    def device(self) -> _Device: ...
    def fence(self) -> None: ...

class RandomPool(metaclass=_Pybind11Type):
    def __init__(
        self, state: _Int, device: object, seed: _Int | None = None, num_states: _Int = 0
    ) -> None: ...
    @property
    def device(self) -> _Device: ...
    @property
    def seed(self) -> _Int: ...
    def _next_key(self) -> _Int: ...

class Policy(metaclass=_Pybind11Type):
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...

class RangePolicy(Policy):
    def __init__(
        self, begin: _Axis, end: SupportsIndex | None = None, *, space: _Where = None
    ) -> None: ...

class MDRangePolicy(Policy):
    def __init__(
        self,
        begin: _Axes,
        end: _Shape | None = None,
        tile: _Shape | None = None,
        *,
        space: _Where = None,
    ) -> None: ...

class TeamPolicy(Policy):
    def __init__(
        self,
        league_size: SupportsIndex,
        team_size: SupportsIndex | None = None,
        vector_length: SupportsIndex = 1,
        *,
        scratch: _Shape = 0,
        thread_scratch: _Shape = 0,
        space: _Where = None,
    ) -> None: ...

AUTO: None

class Reducer(metaclass=_Pybind11Type):
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...

Sum: Reducer
Prod: Reducer
Min: Reducer
Max: Reducer
MinLoc: Reducer
MaxLoc: Reducer

class _Source(metaclass=_Pybind11Type):
    def __init__(
        self,
        text: bytes,
        file: bytes,
        include_dirs: Sequence[bytes],
        defines: Sequence[tuple[str, str]],
        libraries: Sequence[bytes],
        options: str,
        is_built_in: _Bool,
        /,
    ) -> None: ...
    def read_interface(self) -> tuple[list[_Overload], _Bool]: ...

@disjoint_base
class _Function:
    def __new__(cls, source: _Source, name: str, /) -> Self: ...
    def __call__(self, *args: object, **kwargs: object) -> Any: ...
    def explain(self) -> str: ...

def parallel_for(
    policy: Policy | _Axes, function: _Function, /, *args: object, **kwargs: object
) -> None: ...
def parallel_reduce(
    policy: Policy | _Axes,
    function: _Function,
    /,
    *args: object,
    reducer: _Reducers = ...,
    **kwargs: object,
) -> Any: ...
def parallel_scan(
    policy: Policy | _Axes,
    function: _Function,
    /,
    *args: object,
    reducer: _Reducers = ...,
    **kwargs: object,
) -> Any: ...
def prepare(what: Callable[..., object], /, *args: object, **kwargs: object) -> None: ...
def fence() -> None: ...
def register(view_class: type[_View]) -> type[_View]: ...
def array(
    shape_label_or_array: object = None,
    shape: _Shape | None = None,
    label: str | None = None,
    array: object = None,
    dtype: object = None,
    space: _Choice | None = None,
    layout: _Choice | None = None,
    trait: _Choice | None = None,
    dynamic: _Bool = False,
    order: str | None = None,
    rank: _Int | None = None,
) -> View: ...
def unmanaged_array(
    shape_label_or_array: object = None,
    shape: _Shape | None = None,
    label: str | None = None,
    array: object = None,
    dtype: object = None,
    space: _Choice | None = None,
    layout: _Choice | None = None,
    trait: _Choice | None = None,
    dynamic: _Bool = False,
    order: str | None = None,
    rank: _Int | None = None,
) -> View: ...
def deep_copy(dst: object, src: object) -> None: ...
def initialize(*, num_threads: _Int | None = None, device_id: _Int | None = None) -> _Bool: ...
def finalize() -> _Bool: ...
def is_initialized() -> _Bool: ...
def is_finalized() -> _Bool: ...
def get_dtype(key: object, /) -> Any: ...
def get_layout(key: object, /) -> Any: ...
def get_memory_space(key: object, /) -> Any: ...
def get_memory_trait(key: object, /) -> Any: ...
def get_execution_space(key: object, /) -> Any: ...
def get_device_available(key: _Choice, /) -> _Bool: ...
def get_execution_space_available(key: _Choice, /) -> _Bool: ...
def get_memory_space_available(key: _Choice, /) -> _Bool: ...
def get_layout_available(key: _Choice, /) -> _Bool: ...
def get_memory_trait_available(key: _Choice, /) -> _Bool: ...
def get_host_accessible(key: _Choice, /) -> _Bool: ...

# The classes of View types, execution spaces and pools, by pykokkos-base's names.
def __getattr__(name: str) -> Any: ...
def _cache_entries(read: _Bool, /) -> list[dict[str, Any]]: ...
def _chip() -> str: ...
def _configure(name: str, text: bytes, /) -> None: ...
def _cpp_name(key: object, /) -> str: ...
def _export_bundle(path: str | bytes, /) -> _Int: ...
def _host_threads() -> _Int: ...
def _import_bundle(path: str | bytes, /) -> _Int: ...
def _installation() -> dict[str, str]: ...
def _memory_kind(key: _Choice, /) -> str: ...
def _native_cpu() -> str: ...
def _pack_for_sharing(requests: list[bytes], /) -> bytes: ...
def _precompile_record(path: str | bytes, /) -> list[Callable[[], None]]: ...
def _precompile_view(
    dtype: object, rank: _Int, layout: _Choice | None, space: _Choice, trait: _Choice, /
) -> Callable[[], None]: ...
def _gather_streams() -> None: ...
def _prune(everything: _Bool, /) -> tuple[_Int, _Int]: ...
def _receive_shared(bundle: bytes, /) -> None: ...
def _settings() -> list[dict[str, Any]]: ...
def _stats() -> dict[str, _Float]: ...
def _to_dtype(key: object, /) -> dtype: ...
def _unfinished_requests(hold: _Bool) -> list[bytes]: ...
def _unpickle(
    name: str, label: str, shape: _Shape, elements: bytes, subclass: type[View] = ..., /
) -> View: ...
def _wait() -> None: ...
