"""Views to and from other people's compiled C++."""

import gc
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import weakref
from pathlib import Path

import numpy as np
import pytest

import kokkos
from support import HAS_CUDA, INSTALLATION, ROOT, Sandbox, assert_equal, to_view


def build(folder, name, *extra, drop=()):
    """As the manual says: the compiler and `kokkos-jit flags`."""
    cli = Sandbox(folder).cli
    line = cli("flags").stdout
    assert line.count("\n") == 1
    flags = [word for word in shlex.split(line) if word not in drop]
    out = folder / (name if "-shared" in drop else f"{name}.so")
    source = ROOT / f"tests/native/{name}.cpp"
    compiler = cli("flags", "--compiler").stdout.strip()
    flags = [word.replace("-O2", "-O0") for word in flags]
    subprocess.run([compiler, *flags, "-fvisibility=hidden", source, *extra, "-o", out], check=True)
    return out


@pytest.fixture(scope="module")
def header_module(tmp_path_factory):
    return build(tmp_path_factory.mktemp("header"), "with_header")


@pytest.fixture(scope="module")
def module(header_module):
    spec = importlib.util.spec_from_file_location("with_header", header_module)
    loaded = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


@pytest.fixture(scope="module")
def generic(tmp_path_factory):
    """The variables under which `import generic` works."""
    folder = build(tmp_path_factory.mktemp("generic"), "generic").parent
    return {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}


def test_views_convert_by_compatibility(module):
    for function, array in [
        (module.row, np.arange(3.0)),
        (module.constant, np.arange(3.0)),
        (module.triples, np.arange(6).reshape(2, 3)),
        (module.strided, np.ones((4, 6), "complex64")[::2, 1:].T),
        (module.dynamic, np.ones((2, 1, 3), "uint8")),
        (module.scalar, np.array(True)),
    ]:
        for given in (array, kokkos.array(array), kokkos.array(array, dynamic=True)):
            back = np.asarray(function(given))
            assert np.shares_memory(back, array)
            np.testing.assert_array_equal(back, array, strict=True)
    assert module.row(kokkos.array([2], layout=kokkos.LayoutLeft)).shape == [2]
    assert module.constant(np.zeros(2)).readonly
    assert [module.which(np.zeros(1, dtype)) for dtype in ("f8", "i4")] == ["double", "int"]
    wide = to_view(np.ones((2,) * 8), space=kokkos.DefaultMemorySpace)
    assert_equal(module.preferred(wide), np.ones((2,) * 8))


@pytest.mark.parametrize(
    "wrong",
    [
        lambda: kokkos.array([2, 2]),
        lambda: kokkos.array([2], dtype="f4"),
        lambda: kokkos.array([4])[::2],
        lambda: kokkos.array(np.broadcast_to(0.0, (1,))),
        *[lambda: kokkos.array([2], space=kokkos.CudaSpace)] * HAS_CUDA,
    ],
)
def test_a_mismatch_shows_the_wanted_and_the_given_type(module, wrong):
    with pytest.raises(TypeError, match=type(wrong()).__name__) as caught:
        module.row(wrong())
    assert "View<float64*, LayoutRight, HostSpace>" in str(caught.value)


def test_static_extents_are_checked(module):
    with pytest.raises(TypeError, match=r"int64\*\[3\]"):
        module.triples(np.zeros((3, 2), int))


def test_cpp_keeps_what_python_drops_and_the_other_way_round(module):
    box, array = module.Box(), np.ones((2,) * 5, "f4", order="F")
    alive = weakref.ref(array)
    box.field = array
    del array
    field, inside = box.field, box.inside
    del box
    gc.collect()
    assert (np.asarray(field).sum(), list(inside)) == (32, [1, 2])
    del field, inside
    assert alive() is None


def test_a_reference_may_be_resized(module):
    view = to_view(np.arange(2.0))
    alias = np.asarray(view)
    module.grow(view, 4)
    assert (list(view), alias.tolist()) == ([0, 1, 0, 0], [0, 1])


def test_an_unmanaged_reference_keeps_its_memory_and_a_pointer_does_not(module):
    values = np.arange(4.0)
    view, memory = kokkos.array(values), weakref.ref(values)
    del values
    module.drop_first(view)
    assert memory() is not None
    assert list(module.on_heap(view)) == [1, 2, 3]
    del view
    assert memory() is None


def test_a_view_of_rank_0_without_memory_reads_as_zero(module):
    view = module.unallocated()
    assert (view[()], view.readonly) == (False, True)


def test_a_padded_view_comes_back_with_its_strides(module):
    assert (module.padded().strides, module.padded().layout) == ((40, 8), kokkos.LayoutStride)


def test_the_header_needs_no_compiler(header_module, sandbox):
    script = f"""
        sys.path.insert(0, {str(header_module.parent)!r})
        import with_header
        kokkos.initialize()
        print(with_header.row(kokkos.array([2])).shape)
    """
    assert sandbox.quiet(script, MODE="never") == "[2]"


@pytest.mark.parametrize("ending", ["kokkos.finalize()", ""])
def test_cpp_may_hold_views_at_the_end(header_module, warm_sandbox, ending):
    script = f"""
        sys.path.insert(0, {str(header_module.parent)!r})
        import with_header
        box = with_header.Box()
        box.field = kokkos.array(2, rank=5, dtype="f4", order="F")
        {ending}
    """
    assert warm_sandbox.quiet(script) == ""


def test_generic_arguments_need_no_action(generic, warm_sandbox):
    script = """
        early = kokkos.array(2, rank=7, dtype=kokkos.int32, layout=kokkos.LayoutLeft)
        import generic
        early[1, 0, 0, 0, 0, 0, 1] = 5
        assert generic.corner(early) == 5
        assert generic.corner(early.create_mirror()) == 5
        for wrong in (early[..., ::-1], early.T, kokkos.array([2], dtype="int8")):
            try:
                generic.corner(wrong)
            except TypeError:
                print("refused")
        frozen = kokkos.array(memoryview(bytes(8)).cast("d"))
        row = kokkos.array([1])
        assert isinstance(frozen, type(row))
        try:
            generic.grow(frozen, 3)
        except TypeError:
            print("refused")
        generic.grow(row, 3)
        assert list(row) == [0, 0, 0]
        space = getattr(kokkos, f"KokkosExecutionSpace_{kokkos.DefaultHostExecutionSpace.name}")()
        assert generic.threads(space) == kokkos.libpykokkos._host_threads()
        pools = [kokkos.random_pool(64, kokkos.Serial, 1) for _ in range(2)]
        assert generic.draw(pools[0]) == generic.draw(pools[1]) != generic.draw(pools[1])
    """
    assert warm_sandbox.quiet(script, env=generic).split() == ["refused"] * 4


@pytest.mark.parametrize(
    "opening",
    [
        "import generic; kokkos.initialize()",
        "kokkos.initialize(); import generic\n"
        "kokkos.register(kokkos.KokkosView_float64_HostSpace_LayoutRight_2)",
    ],
)
def test_generic_results(generic, warm_sandbox, opening):
    script = f"""
{opening}
import numpy as np
view = generic.generate(3)
view[2, 1] = 4
print(type(view) is type(kokkos.array([1, 1])), view.label, np.asarray(view).sum())
assert np.asarray(generic.boxed(5)).shape == (5, 2)
block = generic.Block()
block.field = kokkos.array(np.ones((1,) * 5, "f4"))
member = block.field
print(member[0, 0, 0, 0, 0])
block.renew()
del block
print(member.shape)
"""
    lines = warm_sandbox.quiet(script, env=generic).splitlines()
    assert lines == ["True generated 4.0", "1.0", "[2, 2, 2, 2, 2]"]


def test_a_second_copy_of_kokkos_is_reported(sandbox):
    copy = shutil.copy(INSTALLATION["kokkos_library"], sandbox.folder / "libsecond.so")
    result = sandbox.run(f"import ctypes; ctypes.CDLL({str(copy)!r}); kokkos.initialize()")
    assert "libsecond.so brings a second copy of Kokkos" in result.stderr


@pytest.mark.skipif(HAS_CUDA, reason="the same check, after 20 s of nvcc")
def test_another_configuration_of_kokkos_is_reported(sandbox):
    build(sandbox.folder, "with_header", "-DKOKKOS_ENABLE_DEBUG_BOUNDS_CHECK")
    errors = sandbox.run("import with_header", status=1).stderr
    assert "ImportError: this module was built against Kokkos" in errors


def test_a_program_that_embeds_python(sandbox):
    variable = sysconfig.get_config_var
    library = f"libpython{variable('LDVERSION')}.*"
    if not any(any(Path(variable(name)).glob(library)) for name in ("LIBDIR", "LIBPL")):
        pytest.skip("this Python has no library to embed")
    folders = [f"-L{variable(name)}" for name in ("LIBDIR", "LIBPL")]
    links = [f"-lpython{variable('LDVERSION')}", "-Xlinker", f"-rpath={variable('LIBDIR')}"]
    links += ["-Xlinker", "--export-dynamic", *variable("LIBS").split()]
    program = build(sandbox.folder, "embedding", *folders, *links, drop=["-shared"])
    env = {"PYTHONHOME": sys.base_prefix, "PYTHONPATH": os.pathsep.join(sys.path)}
    result = sandbox.finish(sandbox.spawn([program], env | {"OMP_PROC_BIND": "false"}))
    assert (result.stdout, result.stderr) == ("4 1\n", "")


def test_the_example_project_builds_outside_the_checkout(sandbox):
    project = shutil.copytree(ROOT / "examples/extension", sandbox.folder / "project")
    with open(project / "CMakeLists.txt", "a") as file:
        file.write("find_package(kokkos-jit CONFIG REQUIRED)\n")
    package = f"-Dkokkos-jit_ROOT={Path(kokkos.__file__).parent}"
    configure = ["cmake", project, package, f"-DPython_EXECUTABLE={sys.executable}"]
    for command in (configure, ["cmake", "--build", "."]):
        sandbox.finish(sandbox.spawn(command))
    output = sandbox.quiet((project / "use_particles.py").read_text())
    assert output == "position [0.5, 0.0, 0.0]"
