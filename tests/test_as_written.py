"""A source means what it means in C++, and a value that would be lost is an error."""

import warnings

import numpy as np
import pytest

import kokkos
from support import COMPUTE_SPACES, HAS_CUDA, assert_equal, needs_clang, to_numpy, to_view

in_every_space = pytest.mark.parametrize("space", COMPUTE_SPACES, ids=lambda space: space.name)
host_only = pytest.mark.skipif(HAS_CUDA, reason="each error takes nvcc 12 s to confirm")
IDENTITY = "template <class T> KOKKOS_FUNCTION T f(T x) { return x; }\n"
ROOT_OF_X = "{ return Kokkos::sqrt(x); }\n"


@in_every_space
@pytest.mark.parametrize(
    "text",
    [
        IDENTITY + "template <class T> requires (std::is_floating_point_v<T>)\n"
        "KOKKOS_FUNCTION T f(T x)" + ROOT_OF_X,
        '#include "flux.hpp"\ntemplate <> KOKKOS_FUNCTION double flux(double x)' + ROOT_OF_X,
    ],
    ids=["constrained overload", "specialisation for a header"],
)
def test_a_function_that_the_kernel_never_names_still_counts(tmp_path, space, text):
    (tmp_path / "flux.hpp").write_text(
        IDENTITY.replace(" f(", " flux(") + IDENTITY.replace("return x", "return flux(x)")
    )
    body = "KOKKOS_FUNCTION void k(int64_t i, auto y) { y(i) = f(y(i)); }"
    y = to_view(np.full(2, 9.0), space=space)
    kokkos.parallel_for(2, kokkos.compile(text + body, include_dirs=tmp_path).k, y)
    assert_equal(y, np.full(2, 3.0))


def test_macros_do_not_reach_generated_code(host_compiler):
    words = [
        "double",
        "int64_t",
        "kj",
        "kernel",
        "Kokkos",
        "View",
        "value",
        "auto",
        "static",
        "true",
    ]
    lib = kokkos.compile(
        "void k(long i, auto y, auto a) { y(i) = a; }\n"
        + "".join(f"#define {word} float\n" for word in words)
    )
    y = np.zeros(2, "float32")
    kokkos.parallel_for(2, lib.k, y, 2.0)
    assert y.tolist() == [2, 2]


@needs_clang
def test_a_default_is_what_its_macros_meant_where_it_stands():
    lib = kokkos.compile(
        "#define N 3\nint f(int a = N, int b = 1) { return a * b; }\n#undef N\n#define N 5"
    )
    assert lib.f(b=2) == 6


@in_every_space
def test_an_integer_accumulator_drops_no_fraction(space, host_compiler):
    lib = kokkos.compile("""
    KOKKOS_FUNCTION void half(int64_t i, auto& sum, auto x) { sum += 0.5 * x(i); }
    KOKKOS_FUNCTION void less(int64_t i, auto& sum, auto x) { sum -= x(i); }
    KOKKOS_FUNCTION void meant(int64_t i, int64_t& sum, auto x) { sum += 1.5 * x(i); }""")
    ones = to_view(np.ones(3, "uint8"), space=space)
    for _ in range(2):
        with pytest.raises(
            kokkos.CallError, match=r":2: error: this drops a fraction.* accumulator"
        ):
            kokkos.parallel_reduce(3, lib.half, ones)
    assert [kokkos.parallel_reduce(3, f, ones) for f in (lib.less, lib.meant)] == [-3, 3]


@in_every_space
def test_an_integer_that_does_not_fit_is_refused(space, host_compiler):
    lib = kokkos.compile("""
    template <class View> KOKKOS_FUNCTION void set(int64_t i, View x, short n) { x(i) = n; }
    template <class View> KOKKOS_FUNCTION void small(signed char i, View x) { x(0) = i; }
    template <class T> T unsigned_one(T a, unsigned n) { return a + n; }""")
    x = kokkos.array([1], dtype="int64", space=space)
    kokkos.parallel_for(1, lib.set, x, -32768)
    assert (to_numpy(x)[0], lib.unsigned_one(0.0, 2**32 - 1)) == (-32768, 2**32 - 1)
    for call in [
        lambda: kokkos.parallel_for(1, lib.set, x, 32768),
        lambda: kokkos.parallel_for(200, lib.small, x),
        lambda: lib.unsigned_one(0.0, -1),
    ]:
        with pytest.raises(OverflowError):
            call()


@pytest.mark.parametrize(
    "body", ["double a; x(i) += a;", "x(i) == 7;"], ids=["uninitialised", "no effect"]
)
def test_a_doubtful_line_gives_one_warning(body, host_compiler):
    # The second library comes from the cache.
    for _ in range(2):
        lib = kokkos.compile(f"\nvoid f(int64_t i, auto x) {{ {body} }}")
        with pytest.warns(kokkos.CompileWarning, match="^<source>:2: ") as caught:
            kokkos.parallel_for(0, lib.f, np.zeros(1))
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            kokkos.parallel_for(0, lib.f, np.zeros(1))
        assert len(caught) == 1


@host_only
@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("double f(auto x) { return x(0); }", "1 index for a View of rank 2"),
        (
            "struct P { int a; };\nP f(auto x) { return {}; }",
            "cannot return P to Python; a result is",
        ),
        ("int g(double);\nint f(auto x) { return g(1); }", "undefined reference to .g\\(double\\)"),
    ],
    ids=["rank", "result", "symbol"],
)
def test_the_first_line_names_the_mistake(source, said, host_compiler):
    with pytest.raises(kokkos.CompileError, match=f"^[^\n]{{0,60}}{said}"):
        kokkos.compile(source).f(np.zeros((2, 2)))


def test_a_dtype_by_position_is_explained():
    with pytest.raises(TypeError, match="keywords, such as dtype=float"):
        kokkos.array((3, 4), float)


@needs_clang
def test_a_function_with_auto_parameters_keeps_its_comment():
    lib = kokkos.compile("""
    /// Clears x.
    KOKKOS_FUNCTION void clear(int64_t i, auto x) { x(i) = 0; }
    KOKKOS_FUNCTION void bare(int64_t i, auto x) {}""")
    assert "Clears x." in lib.clear.__doc__
    assert "Clears" not in (lib.bare.__doc__ or "")
