"""kokkos.compile and kokkos.load: names, errors, headers and the cache."""

import inspect
import pickle

import numpy as np
import pytest

import kokkos
from support import HAS_CUDA, needs_clang

host_only = pytest.mark.skipif(HAS_CUDA, reason="each error takes nvcc 12 s to confirm")


@pytest.fixture(scope="module")
def lib():
    return kokkos.compile("""
    #include <string>
    #include <vector>
    namespace geo::flat {
    constexpr double unit = 3;
    /// The area of a rectangle.
    double area(double width, double height = unit, bool half = false) {
      return width * height / (half ? 2 : 1);
    }
    }
    struct Tools { static int answer() { return 42; } };
    const char* kind(int) { return "int"; }
    const char* kind(double) { return "double"; }
    const char* kind(const std::string&) { return "string"; }
    template <class T, int N> int bytes() { return N * sizeof(T); }
    auto same(auto value) { return value; }
    std::vector<int> lambda(int n) { return std::vector<int>(n, 7); }
    extern "C" void nothing() {}
    """)


def test_namespaces_overloads_and_templates(lib):
    assert lib.geo.flat.area(2, 4) == 8
    assert lib.Tools.answer() == 42
    assert [lib.kind(value) for value in (1, 1.0, '"; x')] == ["int", "double", "string"]
    assert lib.bytes[np.float32, 3]() == 12
    assert lib.bytes[kokkos.int16, 3] is not lib.bytes[1, 3]
    assert lib["lambda"](2) == (7, 7)
    assert lib.nothing() is None


def test_numbers_and_strings_come_back_unchanged(lib):
    for value in [True, -(2**63), 2**64 - 1, 0.1, np.float32(0.1), np.float16(0.5), "näh\n"]:
        assert lib.same(value) == value
    with pytest.raises(OverflowError):
        lib.same(2**64)


@needs_clang
def test_what_clang_knows(lib):
    assert dir(lib) == ["Tools", "bytes", "geo", "kind", "lambda", "nothing", "same"]
    area = lib.geo.flat.area
    assert area(2, half=True) == 3
    assert area.__doc__.startswith("The area of a rectangle.")
    expected = "(width: double, height: double = unit, half: bool = False) -> double"
    assert str(inspect.signature(area)) == expected
    with pytest.raises(AttributeError, match="no function 'arae'"):
        _ = lib.arae


@host_only
@pytest.mark.parametrize("compiler", [None, "g++"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("x(i) = undeclared;", "undeclared"),
        ("x(i, 0) = 1;", "2 indices for a View of rank 1"),
        ("x(i) = 1", "expected"),
        ("Kokkos::deep_copy(x, 1, 2, 3, 4);", "deep_copy"),
    ],
)
def test_an_error_starts_at_the_users_line(tmp_path, body, cause, compiler):
    path = tmp_path / "my kernel.hpp"
    path.write_text(f"// A comment.\nKOKKOS_FUNCTION void f(int64_t i, auto x) {{\n  {body}\n}}\n")
    kokkos.config.cxx = compiler
    try:
        with pytest.raises(kokkos.CompileError, match=cause) as caught:
            kokkos.parallel_for(1, kokkos.load(path).f, np.zeros(1))
    finally:
        kokkos.config.cxx = None
    assert str(caught.value).startswith(f"{path}:3: ")
    assert (caught.value.file, caught.value.line) == (str(path), 3)
    assert len(str(caught.value).splitlines()) <= 3


@host_only
def test_mistakes_in_a_call_are_plain():
    lib = kokkos.compile("""
        void by_value(int64_t i, double sum) { sum += i; }
        int whole(int n) { return n; }""")
    with pytest.raises(kokkos.CompileError, match="must be a reference"):
        kokkos.parallel_reduce(3, lib.by_value)
    for wrong, cause in [(2.5, "fraction"), ("two", r"whole\((n: )?str\)")]:
        errors = []
        for _ in range(2):
            with pytest.raises(TypeError, match=cause) as caught:
                lib.whole(wrong)
            errors.append(str(caught.value))
        assert errors[0] == errors[1]


@needs_clang
def test_swapped_arguments_are_named_without_a_compile():
    lib = kokkos.compile("""
        void f(int64_t i, double a, Kokkos::View<double*> x) {}
        void scan(int64_t i, bool final, int64_t& partial) {}""")
    x, before = np.zeros(1), kokkos.jit.stats()["compiled"]
    for arguments, cause in [
        ((x, 2.0), "'a' of f is an array"),
        (("two", x), "'a' of f is a str"),
        ((2.0, 2.0), "'x' of f is a number"),
    ]:
        with pytest.raises(kokkos.CallError, match=cause + r".* f\(int64_t i, double a, Kokkos"):
            kokkos.parallel_for(1, lib.f, *arguments)
    with pytest.raises(kokkos.CallError, match="parameter 2 is an accumulator"):
        kokkos.parallel_scan(1, lib.scan)
    assert kokkos.jit.stats()["compiled"] == before


@host_only
@pytest.mark.parametrize("compiler", [None, "g++"])
def test_another_mismatch_points_to_the_declaration(compiler):
    lib = kokkos.compile("using Real = double;\nvoid f(int64_t i, Real a, auto x) {}")
    kokkos.config.cxx = compiler
    try:
        with pytest.raises(kokkos.CallError, match=r"conver|call to .f\(") as caught:
            kokkos.parallel_for(1, lib.f, np.zeros(1), 2.0)
    finally:
        kokkos.config.cxx = None
    assert caught.value.line == 2


@host_only
def test_a_missing_library_is_named():
    with pytest.raises(kokkos.CompileError, match=r"find (library )?-lnosuch"):
        kokkos.compile("void f() {}", libraries="nosuch").f()


def test_functions_and_libraries_are_pickled_as_their_source(lib):
    whole, flat, sized = pickle.loads(pickle.dumps((lib, lib.geo.flat, lib.bytes[np.float32, 3])))
    assert (whole.Tools.answer(), flat.area(2, 4), sized()) == (42, 8, 12)


def test_a_file_as_windows_saves_it_in_a_folder_with_an_odd_name(tmp_path):
    folder = tmp_path / "a b, $(touch x) `y` 'q\" #"
    folder.mkdir()
    (folder / "part #1.hpp").write_bytes(b"\xef\xbb\xbfconstexpr int part = 40;\r\n")
    text = (
        '#pragma once\n#include "part #1.hpp"\n#define MORE \\\n N\nint f() { return part + MORE; }'
    )
    (folder / "main.hpp").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert kokkos.load(folder / "main.hpp", defines={"N": 2}).f() == 42


def test_libraries_are_linked(sandbox):
    library = sandbox.library("tool.cpp")
    source = 'extern "C" void kokkosp_finalize_library(); void f() { kokkosp_finalize_library(); }'
    script = f"kokkos.compile({source!r}, libraries=[{str(library)!r}, 'm']).f()"
    assert sandbox.quiet(script) == "finalize"


@pytest.mark.parametrize(
    "options", [{"defines": {"A": "1\n#error"}}, {"defines": ["a;b"]}, {"libraries": ["m; ls"]}]
)
def test_text_that_would_not_stay_text_is_refused(options):
    with pytest.raises(ValueError, match=r"macro|library"):
        kokkos.compile("", **options)


USES_HEADERS = """
source = '#include <outer.hpp>\\nint f() { return value; }'
lib = kokkos.compile(source, include_dirs=["first", "second"])
print(lib.f())
"""


def test_every_header_is_in_the_key(sandbox):
    first, second = sandbox.folder / "first", sandbox.folder / "second"
    first.mkdir(), second.mkdir()
    (second / "outer.hpp").write_text('#include "inner.hpp"')

    def run():
        script = USES_HEADERS + "print(kokkos.jit.stats()['compiled'])"
        return tuple(map(int, sandbox.quiet(script).split()))

    for value in (1, 2):
        (second / "inner.hpp").write_text(f"constexpr int value = {value};")
        assert [run(), run()] == [(value, 1), (value, 0)]
    (first / "outer.hpp").write_text("constexpr int value = 3;")
    assert run() == (3, 1)

    moved = sandbox.folder / "moved"
    moved.mkdir()
    first.rename(moved / "first"), second.rename(moved / "second")
    sandbox.folder = moved
    assert run() == (3, 0)


def test_an_edit_shows_at_the_next_load(tmp_path):
    (tmp_path / "main.hpp").write_text('#include "value.hpp"\nint f() { return value; }')
    for value in (1, 2):
        (tmp_path / "value.hpp").write_text(f"constexpr int value = {value};")
        assert kokkos.load(tmp_path / "main.hpp").f() == value


def test_a_warm_kernel_starts_no_process(sandbox):
    script = """
        import resource
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
        lib = kokkos.compile("KOKKOS_FUNCTION void f(int64_t i, int64_t& sum) { sum += i; }")
        total = kokkos.parallel_reduce(4, lib.f)
        print(total, resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt > before)
    """
    assert [sandbox.quiet(script), sandbox.quiet(script)] == ["6 True", "6 False"]


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("sleep 100", "time limit"),
        ("kill -SEGV $$", "died"),
        ("echo 'cc1plus: out of memory allocating 9 bytes'; exit 1", "out of memory"),
    ],
)
def test_after_a_compiler_in_trouble_the_next_compile_works(sandbox, trouble, cause):
    body = f'if mkdir "$HERE/once" 2> /dev/null; then {trouble}; fi; exec "$CXX" "$@"'
    script = """
        lib = kokkos.compile("int f() { return 1; }")
        try:
            lib.f()
        except kokkos.CompileError as error:
            print(error, lib.f())
    """
    output = sandbox.quiet(script, CXX=sandbox.program("flaky", body), TIMEOUT=3)
    assert cause in output
    assert output.endswith("1")


def test_prepare_compiles_and_runs_nothing():
    lib = kokkos.compile("KOKKOS_FUNCTION void prepared(int64_t i, auto x) { x(i) = 1; }")
    x = np.zeros(2)
    before = kokkos.jit.stats()["compiled"]
    kokkos.prepare(kokkos.parallel_for, 2, lib.prepared, x)
    kokkos.jit.wait()
    assert (kokkos.jit.stats()["compiled"] - before, x.any()) == (1, False)
    kokkos.parallel_for(2, lib.prepared, x)
    assert (kokkos.jit.stats()["compiled"] - before, x.all()) == (1, True)
