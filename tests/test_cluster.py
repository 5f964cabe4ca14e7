"""Preparing a job: precompile, records, bundles, layers and upkeep."""

import json
import os
import platform
import random
import re
import shutil
import struct
import sys
from pathlib import Path

import pytest

import kokkos
from support import HAS_CLANG, HAS_CUDA, ROOT, needs_cuda

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
JOB = """
view = kokkos.array([40, 40])
lib = kokkos.load("kernel.hpp")
kokkos.parallel_for((40, 40), lib.fill, view)
assert view[3, 4] == 7
"""


@pytest.fixture
def sandbox(sandbox):
    (sandbox.folder / "offset.hpp").write_text("constexpr int offset = 0;")
    (sandbox.folder / "kernel.hpp").write_text(
        '#include "offset.hpp"\n'
        "void fill(int64_t i, int64_t j, auto x) { x(i, j) = i + j + offset; }"
    )
    return sandbox


@pytest.fixture
def bundle(sandbox):
    """JOB's, with the cache that it came from gone."""
    sandbox.stats(JOB)
    sandbox.cli("cache", "export", "job.kjb")
    shutil.rmtree(sandbox.cache)
    return sandbox.folder / "job.kjb"


def as_json(sandbox, *words, **options):
    return json.loads(sandbox.cli(*words, "--json", **options).stdout)


def test_precompile_combinations(sandbox):
    words = ["precompile", "--dtype", "float32,int8", "--rank", "1-2", "--layout", "LayoutLeft"]
    assert sandbox.cli(*words).stdout.startswith("4 compiled, 0 already")
    assert sandbox.cli(*words).stdout.startswith("0 compiled, 4 already")
    stats = sandbox.stats("kokkos.array([2, 2], dtype='int8', order='F')", MODE="never")
    assert stats["cache_hits"] == 1


@pytest.mark.parametrize(
    "words",
    [[], ["--rank", "9"], ["--rank", "x"], ["--dtype", "quad"], ["--space", "HIP"], ["kernel.hpp"]],
)
def test_precompile_refuses(sandbox, words):
    assert sandbox.cli("precompile", *words, status=1).stderr.startswith("kokkos-jit: ")


@pytest.mark.parametrize(
    ("words", "blamed"),
    [
        ("precompile --rank 4-1", "not 4-1"),
        ("cache export no/dir.kjb", "no/dir.kjb: "),
        ("cache prune --size 0", "--size"),
    ],
)
def test_an_error_names_what_was_typed(sandbox, words, blamed):
    assert blamed in sandbox.cli(*words.split(), status=1).stderr


def test_a_torn_record_keeps_its_other_requests(sandbox):
    record = sandbox.folder / "used"
    for rank in (2, 3, 4):
        sandbox.stats(f"kokkos.array(1, rank={rank})", RECORD=record, MODE="lazy")
        if rank == 3:
            os.truncate(record, record.stat().st_size - 10)
    result = sandbox.cli("precompile", "--rank", "1", "used")
    assert (result.stdout[:10], result.stderr.count("warning")) == ("3 compiled", 1)


def test_a_mistyped_layer_gives_one_warning(sandbox):
    assert sandbox.stats(JOB, CACHE_PATH="typo.kjb")["stderr"].count("typo.kjb") == 1


def test_export_fails_on_a_folder_of_entries_that_it_cannot_list(sandbox):
    sandbox.cli("precompile", "--rank", "1")
    # Without its capabilities, root too is bound by a folder's mode.
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)
    script = "from kokkos._cli import main; sys.exit(main(['cache', 'export', 'job.kjb']))"
    (sandbox.cache / "lost+found").mkdir(mode=0)
    assert sandbox.quiet(script, prefix=prefix).startswith("wrote 1 ")
    shard = sandbox.entries()[0].parent
    shard.chmod(0)
    assert f"cannot list {shard}" in sandbox.run(script, prefix=prefix, status=1).stderr
    shard.chmod(0o700)


@x86_only
def test_a_record_is_compiled_for_a_portable_level(sandbox):
    sandbox.stats(JOB, RECORD="used"), sandbox.stats(JOB, RECORD="used")
    shutil.rmtree(sandbox.cache)
    assert sandbox.cli("precompile", "used", "--arch", "x86-64-v2").stdout.startswith("2 compiled")
    assert sandbox.stats(JOB, MODE="never")["cache_hits"] == 2
    # Once it is hot, it is rebuilt for this very processor.
    hot = JOB + "for _ in range(200):\n kokkos.parallel_for((40, 40), lib.fill, view)"
    stats = sandbox.stats(hot)
    assert (stats["compiled"], stats["specialized"]) == (0, 1)
    parts = [
        e["key_parts"]["CPU"] for e in as_json(sandbox, "cache", "list") if "variant" in e["name"]
    ]
    assert parts == [kokkos.libpykokkos._native_cpu()]


@x86_only
def test_code_for_another_processor_is_never_run(sandbox):
    sandbox.cli("precompile", "--rank", "1", "--arch", "bdver2")
    assert sandbox.stats("kokkos.array([2])")["compiled"] == 1
    if "fma4" not in Path("/proc/cpuinfo").read_text():
        assert "which this CPU lacks" in sandbox.stats("kokkos.array([2])", ARCH="bdver2")["stderr"]


@needs_cuda
def test_a_login_node_compiles_for_a_named_gpu(sandbox):
    gpu = kokkos.libpykokkos._installation()["kokkos_gpu"]
    words, no_gpu = ["precompile", "--rank", "2", "--space", "Cuda"], {"CUDA_VISIBLE_DEVICES": ""}
    assert "KOKKOS_JIT_ARCH" in sandbox.cli(*words, env=no_gpu, status=1).stderr
    sandbox.cli(*words, "--arch", gpu, env=no_gpu)
    assert sandbox.stats("kokkos.array([2, 2], space=kokkos.Cuda)", MODE="never")["cache_hits"] == 1


def test_a_bundle_serves_a_node_with_no_compiler_and_no_headers(sandbox, bundle):
    package = sandbox.folder / "site/kokkos"
    absent = shutil.ignore_patterns("include", "kokkos-jit-*")
    shutil.copytree(kokkos.__path__[0], package, ignore=absent)
    (sandbox.folder / "offset.hpp").unlink()
    env = {"PYTHONPATH": package.parent, "PATH": ""}
    stats = sandbox.stats(JOB, env=env, MODE="never", CACHE_PATH=bundle)
    assert (stats["cache_hits"], stats["stderr"]) == (2, "")
    assert not sandbox.cache.exists()


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_bundle_is_opened_once(sandbox, bundle):
    trace = sandbox.folder / "trace"
    sandbox.stats(JOB, CACHE_PATH=bundle, prefix=["strace", "-fqq", "-o", trace, "-P", bundle])
    assert trace.read_text().count("openat(") == 1


def test_a_miss_says_what_differed(sandbox, bundle):
    sandbox.settings |= {"CACHE_PATH": bundle, "MODE": "never"}
    errors = sandbox.run(JOB.replace('"kernel.hpp")', '"kernel.hpp", opt="noop")'), status=1).stderr
    assert "source is" in errors or not HAS_CLANG
    errors = sandbox.run("kokkos.array([2, 2]); kokkos.jit.wait()", FLAGS="-g").stderr
    assert "KOKKOS_JIT_FLAGS is '-g' here and '' there" in errors
    (sandbox.folder / "offset.hpp").write_text("constexpr int offset = 1;")
    assert "KOKKOS_JIT_MODE=never" in sandbox.run(JOB, status=1).stderr


def test_import_and_a_folder_as_a_layer(sandbox, bundle):
    assert as_json(sandbox, "cache", "import", bundle)["entries"] == len(sandbox.entries())
    site = sandbox.cache.rename(sandbox.folder / "site")
    stats = sandbox.stats(JOB + "kokkos.array([2])", CACHE_PATH=site)
    assert (stats["cache_hits"], stats["compiled"], len(sandbox.named("View"))) == (2, 1, 1)


def test_a_bad_bundle_is_refused_whole(sandbox, bundle):
    whole, rng = bundle.read_bytes(), random.Random(0)
    huge = struct.pack("<Q", 2**60)
    cases = [b"", whole[:-1], whole + b"x", whole[:16] + huge + whole[24:]]
    places = rng.randrange(48, 100), rng.randrange(len(whole) // 2, len(whole))
    cases += [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    for data in [*cases, whole[:8] + struct.pack("<Q", 99) + whole[16:]]:
        bundle.write_bytes(data)
        errors = sandbox.cli("cache", "import", bundle, status=1).stderr
        assert not sandbox.cache.exists()
    assert "format version is 99" in errors
    assert sandbox.stats(JOB, CACHE_PATH=bundle)["stderr"].count("warning") == 1


def test_upkeep_evicts_the_least_recently_used_and_only_what_is_ours(sandbox):
    sandbox.cli("precompile", "--rank", "1-3")
    entries = sandbox.entries()
    for age, entry in enumerate(entries):
        os.utime(entry, (1000 - age, 1))
    shard = entries[0].parent
    foreign = [sandbox.cache / "notes.txt", shard / "thesis.kjc", shard / f"{entries[0].name}.bak"]
    leftover, in_use = (shard / f"{entries[0].name}.{n}.tmp" for n in (1, 2))
    for path in [*foreign, leftover, in_use]:
        path.touch()
    os.utime(leftover, (0, 0))
    assert as_json(sandbox, "cache", "stats")["entries"] == len(entries)
    assert as_json(sandbox, "cache", "verify") == {"entries": len(entries), "damaged": {}}

    two = sum(entry.stat().st_size for entry in entries[:2])
    assert as_json(sandbox, "cache", "prune", "--size", two)["removed"] == len(entries) - 2
    assert [entry.exists() for entry in entries[:3]] == [True, True, False]
    entries[0].write_bytes(b"torn")
    assert list(as_json(sandbox, "cache", "verify", status=1)["damaged"]) == [str(entries[0])]
    sandbox.cli("cache", "clear")
    assert {path for path in sandbox.cache.rglob("*") if path.is_file()} == {*foreign, in_use}


@pytest.mark.skipif(HAS_CUDA, reason="sizes are the host's")
def test_the_cap_holds_by_itself(sandbox):
    stats = sandbox.stats("[kokkos.array(1, rank=rank) for rank in range(9)]", CACHE_SIZE="64K")
    assert (stats["compiled"], stats["stderr"]) == (9, "")
    assert 0 < sum(entry.stat().st_size for entry in sandbox.entries()) <= 64 * 1024


@pytest.mark.skipif(HAS_CUDA, reason="the driver reserves more addresses than the limit")
@pytest.mark.parametrize("command", ["precompile", "cache import"])
def test_a_huge_file_of_nothing_is_refused_unread(sandbox, command):
    size = 8 << 30
    with open(sandbox.folder / "sparse", "wb") as file:
        file.write(b"KJBUNDLE" + struct.pack("<3Q", 1, (size - 48) // 32, size))
        file.truncate(size)
    words = ["prlimit", f"--as={2**30}", sys.executable, "-m", "kokkos", *command.split(), "sparse"]
    errors = sandbox.finish(sandbox.spawn(words), status=1).stderr
    assert errors.startswith("kokkos-jit: ")
    assert "bad_alloc" not in errors


def test_export_does_not_replace_a_bundle_on_nfs(sandbox, bundle):
    on_nfs, before = {"LD_PRELOAD": sandbox.library("nfs.cpp")}, bundle.read_bytes()
    assert "is on NFS" in sandbox.cli("cache", "export", bundle, env=on_nfs, status=1).stderr
    assert bundle.read_bytes() == before
    sandbox.cli("cache", "export", "new.kjb", env=on_nfs)


def test_the_manuals_job_script_runs_code_from_a_private_folder(sandbox, bundle):
    (script,) = re.findall(r"```sh\n(#!.*?)```", (ROOT / "docs/cluster.md").read_text(), re.DOTALL)
    bundle.rename(sandbox.folder / "app.kjb")
    (sandbox.folder / "app.py").write_text(
        f"import os, kokkos{JOB}folder = os.path.dirname(os.environ['KOKKOS_JIT_CACHE_PATH'])\n"
        "print(folder, oct(os.stat(folder).st_mode))"
    )
    sandbox.program("srun", 'while [ "${1#--}" != "$1" ]; do shift; done; exec "$@"')
    sandbox.program("sbcast", 'exec cp "$@"')
    path = os.pathsep.join([str(sandbox.folder), os.path.dirname(sys.executable), os.defpath])
    env = {"PATH": path, "SLURM_JOB_ID": 1, "TMPDIR": sandbox.folder}
    first, second = (
        sandbox.finish(sandbox.spawn(["bash", "-c", script], env)).stdout.split() for _ in range(2)
    )
    assert (first[1], os.path.exists(first[0])) == ("0o40700", False)
    assert first[0] != second[0]
