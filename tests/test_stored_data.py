"""What earlier releases stored opens whole, and is still of use."""

import sys

import pytest

import kokkos
from formats import decode, digest, encode, read_entry, write_entry
from support import ROOT, needs_clang

STORED = ROOT / "tests/data/0.2.0"
pytestmark = pytest.mark.skipif(
    not kokkos.get_device_available("OpenMP"), reason="the files were made with OpenMP"
)


def run_job(sandbox, **settings):
    job = sandbox.spawn([sys.executable, STORED / "job.py", 1], **settings)
    return sandbox.finish(job).stdout


def as_if_tuned_here(sandbox, **parts):
    """Gives the one tuning record this machine's chip, since no other machine may use it."""
    (path,) = sandbox.named("the tuning of")
    core, record = kokkos.libpykokkos, read_entry(path)
    kokkos.initialize()
    parts["chip"] = f"{core._native_cpu()}, threads {core._host_threads()}".encode()
    write_entry(sandbox.cache, record | {"key": encode(decode(record["key"]) | parts)})


@pytest.fixture
def first_bundle(sandbox):
    path = sandbox.folder / "first.kjb"
    path.write_bytes(bytes.fromhex((ROOT / "tests/data/format-1.kjb.hex").read_text()))
    return path


def test_bundles_come_out_as_they_went_in(sandbox, first_bundle):
    for bundle in (first_bundle, STORED / "tuned.kjb"):
        sandbox.cli("cache", "import", bundle)
        sandbox.cli("cache", "export", "new.kjb")
        assert (sandbox.folder / "new.kjb").read_bytes() == bundle.read_bytes()
        sandbox.cli("cache", "clear")


def test_a_run_record_prepares_its_job(sandbox):
    assert " 0 failed" in sandbox.cli("precompile", STORED / "used.rec").stdout
    assert "count" in run_job(sandbox, MODE="never")


def test_a_tuning_record_spares_the_trials(sandbox):
    sandbox.cli("cache", "import", STORED / "tuned.kjb")
    as_if_tuned_here(sandbox)
    explained = run_job(sandbox, AUTOTUNE="basic")
    assert "schedule: tiles of allx16xall" in explained
    assert "tuning: read from the cache" in explained


@needs_clang
def test_a_tuning_record_that_names_its_parameters_does_too(sandbox, first_bundle):
    sandbox.cli("cache", "import", first_bundle)
    # The record has only the digest of its source, so it is given that of this one.
    source = "void count(int64_t i, int64_t j, auto x) { x(i, j) += 1; }"
    as_if_tuned_here(sandbox, source=digest(source.encode()).hex().encode())
    script = """
        count = kokkos.compile(sys.argv[1]).count
        kokkos.parallel_for((200, 200), count, kokkos.array([200, 200]))
        print(count.explain())
    """
    assert "tuning: read from the cache" in sandbox.quiet(script, source, AUTOTUNE="basic")


def test_an_earlier_releases_code_is_never_run(sandbox):
    stats = sandbox.stats("kokkos.array([2, 2, 2])", CACHE_PATH=STORED / "tuned.kjb")
    assert (stats["cache_hits"], stats["compiled"], stats["stderr"]) == (0, 1, "")
