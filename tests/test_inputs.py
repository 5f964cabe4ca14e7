"""What a compile reads: headers, libraries and the environment. Stale or wrong code never runs."""

import shutil
import subprocess

import pytest

from support import INSTALLATION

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
    assert [sandbox.quiet(call(CONFIGURED, include_dirs=["v1"])) for _ in range(2)] == ["1", "2"]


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
