"""What a compile reads: headers, libraries and the environment. Stale or wrong code never runs."""

import os
import shutil
import subprocess

import pytest

import kokkos
from support import HAS_CLANG, INSTALLATION

CONFIGURED = "#include <cfg.h>\nint f() { return N; }"
LINKED = 'extern "C" int model(); int f() { return model(); }'
BOTH_CASES = "print([kokkos.load(f'{sys.argv[1]}/v{n}/k.hpp').f() for n in (1, 2)])"


@pytest.fixture
def sandbox(sandbox):
    """Has the folders v1 and v2, whose files differ only in giving 1 or 2."""
    sandbox.settings["MODE"] = "lazy"
    for n in (1, 2):
        folder = sandbox.folder / f"v{n}"
        folder.mkdir()
        (folder / "cfg.h").write_text(f"#define N {n}\n")
        (folder / "k.hpp").write_text(CONFIGURED)
        (folder / "model.cpp").write_text(f'extern "C" int model() {{ return {n}; }}')
    return sandbox


def build_libraries(sandbox, *flags):
    for folder in sandbox.folder.glob("v?"):
        for command in [
            [INSTALLATION["compiler"], "-fPIC", "-c", "model.cpp"],
            [INSTALLATION["compiler"], "-shared", "model.o", "-o", "libmodel.so", *flags],
            ["ar", "rc", "libstatic.a", "model.o"],
        ]:
            subprocess.run(command, cwd=folder, check=True)


def call(source, **options):
    return f"print(kokkos.compile({source!r}, **{options!r}).f())\n"


def test_a_header_that_is_moved_into_place_during_a_compile(sandbox):
    swap = '"$CXX" "$@" && cd "$HERE" && if [ -e v2/cfg.h ]; then mv v2/cfg.h v1; fi'
    sandbox.settings["CXX"] = sandbox.program("swapping", swap)
    script = call(CONFIGURED, include_dirs=["v1"])
    # With clang, the source has been read once before that compile.
    if HAS_CLANG:
        assert "cfg.h has changed" in sandbox.run(script, status=1).stderr
    assert [sandbox.quiet(script) for _ in range(2)] == ["2", "2"]


def test_a_search_path_counts_only_where_code_can_be_compiled(sandbox):
    compiler = sandbox.settings["CXX"] = sandbox.program("compiler", 'exec "$CXX" "$@"')
    for n in "12":
        assert sandbox.quiet(call(CONFIGURED), env={"CPATH": sandbox.folder / f"v{n}"}) == n
    assert sandbox.quiet(call(CONFIGURED), MODE="never") == "2"
    compiler.unlink()
    assert sandbox.quiet(call(CONFIGURED)) == "2"


def test_view_shims_serve_any_search_path(sandbox):
    sandbox.stats("kokkos.array([2])", MODE="background")
    assert sandbox.stats("kokkos.array([2])", env={"CPATH": "/elsewhere"})["cache_hits"] == 1


def test_one_text_in_two_folders(sandbox):
    assert sandbox.quiet(BOTH_CASES, ".") == "[1, 2]"
    sandbox.cli("cache", "export", "job.kjb")
    shutil.rmtree(sandbox.cache)
    sandbox.settings |= {"MODE": "never", "CACHE_PATH": "job.kjb"}
    for case in ("v1", "v2"):
        shutil.copytree(sandbox.folder / case, sandbox.folder / "moved" / case)
    assert sandbox.quiet(BOTH_CASES, "moved") == "[1, 2]"
    for header in list(sandbox.folder.rglob("cfg.h")):
        header.unlink()
    assert sandbox.quiet(BOTH_CASES, ".") == "[1, 2]"
    assert "several other folders" in sandbox.run(BOTH_CASES, "moved", status=1).stderr


@pytest.mark.parametrize("flags", [[], ["-Wl,-soname,libmodel.so.1"]])
def test_a_library_is_the_one_at_its_path(sandbox, flags):
    build_libraries(sandbox, *flags)
    for folder in sandbox.folder.glob("v?"):
        (folder / "libmodel.so.1").symlink_to("libmodel.so")
    script = "".join(call(LINKED, libraries=[f"v{n}/libmodel.so"]) for n in (2, 1))
    path = sandbox.environment().get("LD_LIBRARY_PATH", "")
    result = sandbox.run(script, status=1, env={"LD_LIBRARY_PATH": f"{sandbox.folder}/v1:{path}"})
    assert result.stdout == "2\n"
    assert "v1/libmodel.so, but in this process libmodel.so" in result.stderr


def test_an_archive_is_the_one_at_its_path(sandbox):
    build_libraries(sandbox)
    (sandbox.folder / "v1/libempty.a").write_text("!<arch>\n")
    script = call(LINKED, libraries=["v1/libempty.a", "v2/libstatic.a"])
    assert sandbox.quiet(script) == sandbox.quiet(script, CXX=INSTALLATION["compiler"]) == "2"


def test_an_archive_that_is_linked_by_name_is_watched(sandbox):
    build_libraries(sandbox)
    script, first = call(LINKED, libraries=["static"]), sandbox.folder / "v1"
    sandbox.settings["FLAGS"] = f"-L{first}"
    assert sandbox.quiet(script) == "1"
    shutil.copy(sandbox.folder / "v2/libstatic.a", first)
    assert sandbox.quiet(script) == "2"


def test_a_users_header_is_not_hidden_by_the_workers_files(sandbox):
    (sandbox.folder / "v2/cfg.h").rename(sandbox.folder / "v2/prelude.hpp")
    source = '#include "prelude.hpp"\nint f() { return N; }'
    assert sandbox.quiet(call(source, include_dirs=["v2"])) == "2"


def test_an_archive_in_one_of_the_linkers_own_folders_is_watched(sandbox):
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], check=False).returncode != 0:
        pytest.skip("needs a mount namespace")
    build_libraries(sandbox)
    script = call(LINKED, libraries=["static"])
    bind = 'mount --bind "$0" /usr/local/lib && exec "$@"'
    sandbox.settings["CXX"] = INSTALLATION["compiler"]
    for n in "12":
        assert sandbox.quiet(script, prefix=[*private, "sh", "-c", bind, f"v{n}"]) == n


OPTIONAL = '#if __has_include("{0}")\n#include "{0}"\n#else\n#define N 0\n#endif\n'


@pytest.mark.parametrize(
    ("text", "appears", "before"),
    [
        (OPTIONAL.format("new.h"), "v2/new.h", 0),
        (OPTIONAL.format("sub/new.h"), "v1/sub/new.h", 0),
        ('#include "asks.h"\n', "v2/new.h", 0),
        ('#include "far.h"\n', "v1/far.h", 5),
        ("#define NAME <far.h>\n#include NAME\n", "v1/far.h", 5),
    ],
    ids=["optional", "in a new folder", "asked by a header", "nearer", "named by a macro"],
)
def test_a_header_that_appears_is_noticed(sandbox, text, appears, before):
    (sandbox.folder / "v2/asks.h").write_text(OPTIONAL.format("new.h"))
    (sandbox.folder / "v2/far.h").write_text("#define N 5\n")
    folders = [sandbox.folder / "v1", sandbox.folder / "v2"]
    source = text + "int f() { return N; }"
    assert kokkos.compile(source, include_dirs=folders).f() == before
    (sandbox.folder / appears).parent.mkdir(exist_ok=True)
    (sandbox.folder / appears).write_text("#define N 7\n")
    assert kokkos.compile(source, include_dirs=folders).f() == 7


def test_a_library_sees_one_version_of_its_headers(sandbox):
    path, header = sandbox.folder / "v1/k.hpp", sandbox.folder / "v1/cfg.h"
    path.write_text(CONFIGURED + "int g() { return N; }")
    lib = kokkos.load(path)
    assert lib.f() == 1
    header.write_text("#define N 22\n")
    with pytest.raises(kokkos.CompileError, match=r"cfg\.h has changed since k\.hpp"):
        lib.g()
    assert (lib.f(), kokkos.load(path).g()) == (1, 22)


def test_a_rebuilt_library_is_not_taken_for_the_loaded_one(sandbox):
    build_libraries(sandbox)
    use = call(LINKED, libraries=["v1/libmodel.so"])
    result = sandbox.run(f"{use}os.rename('v2/libmodel.so', 'v1/libmodel.so')\n{use}", status=1)
    assert result.stdout == "1\n"
    assert "libmodel.so has been rebuilt" in result.stderr


def test_a_file_and_its_headers_come_from_one_folder(sandbox):
    (sandbox.folder / "v2/sub").mkdir()
    os.symlink("../v2/sub", sandbox.folder / "v1/link")
    assert kokkos.load(sandbox.folder / "v1/link/../k.hpp").f() == 2


def test_a_reinstalled_package_compiles_on_its_old_cache(sandbox):
    package = sandbox.folder / "site/kokkos"
    shutil.copytree(kokkos.__path__[0], package)
    env = {"PYTHONPATH": package.parent}
    sandbox.settings["MODE"] = "background"
    script = "kokkos.array(1, rank={0}); kokkos.compile('int f() {{ return {0}; }}').f()"
    sandbox.stats(script.format(1), env=env)
    for header in package.rglob("*.h*"):
        os.utime(header, (1e9, 1e9))
    stats = sandbox.stats(script.format(2), env=env)
    assert (stats["compiled"], stats["stderr"]) == (2, "")
