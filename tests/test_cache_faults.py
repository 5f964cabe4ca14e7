"""Cache trouble costs time, never a result."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import HELD, needs_clang, wait_until

# Right only if a shim was loaded and ran.
WORK = """
view = kokkos.array([3])
view[1] = 7.5
assert list(view.astype("int8")) == [0, 7, 0]
"""
needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
needs_mounts = pytest.mark.skipif(
    subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode != 0,
    reason="needs a mount namespace",
)


@pytest.fixture
def sandbox(sandbox):
    sandbox.settings["MODE"] = "lazy"
    return sandbox


def warnings(result):
    text = result["stderr"] if isinstance(result, dict) else result.stderr
    return text.count("kokkos-jit: warning")


def descendants(pid):
    found = []
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            found += map(int, children.read_text().split())
    return found + [grandchild for child in found for grandchild in descendants(child)]


def kill_at_random(sandbox, rng):
    """Kills the program, its worker, its compiler, or all of them."""
    process = sandbox.start("print(flush=True)" + WORK)
    process.stdout.readline()
    time.sleep(rng.uniform(0, 0.2))
    family = [process.pid, *descendants(process.pid)]
    for pid in rng.choice([family, [rng.choice(family)]]):
        subprocess.run(["kill", "-9", str(pid)], capture_output=True)
    process.communicate()


def test_sigkill_at_any_instant(sandbox):
    rng = random.Random(0)
    for _ in range(int(os.environ.get("ROUNDS", 10))):
        shutil.rmtree(sandbox.cache, ignore_errors=True)
        kill_at_random(sandbox, rng)
        assert sandbox.quiet(WORK) == ""


def damage(path, rng):
    data = bytearray(path.read_bytes())
    at = rng.choice([rng.randrange(56), rng.randrange(len(data))])
    flipped = data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
    path.write_bytes(rng.choice([b"", data[:at], flipped, flipped, rng.randbytes(len(data))]))


def test_a_damaged_entry_is_rebuilt_with_one_warning(sandbox):
    rng = random.Random(1)
    sandbox.quiet(WORK)
    (entry,) = sandbox.named("conversion")
    for _ in range(int(os.environ.get("ROUNDS", 10))):
        damage(entry, rng)
        stats = sandbox.stats(WORK)
        assert (stats["compiled"], warnings(stats)) == (1, 1)
    assert sandbox.stats(WORK)["cache_hits"] == 1


@needs_clang
def test_a_damaged_precompiled_header(sandbox):
    sandbox.quiet(WORK)
    damage(sandbox.named("precompiled")[0], random.Random(2))
    sandbox.named("conversion")[0].unlink()
    assert warnings(sandbox.run(WORK)) == 1
    sandbox.cli("cache", "verify")


def test_damage_that_cannot_be_deleted(sandbox):
    sandbox.quiet(WORK)
    (entry,) = sandbox.named("conversion")
    entry.unlink()
    (entry / "obstacle").mkdir(parents=True)
    assert warnings(sandbox.run(WORK)) == 1


def test_many_processes_compile_once(sandbox):
    script = "input()" + WORK + "print(kokkos.jit.stats()['compiled'])"
    processes = [sandbox.start(script) for _ in range(12)]
    for process in processes:
        process.stdin.write("\n")
        process.stdin.flush()
    assert sum(int(sandbox.finish(process).stdout) for process in processes) == 1
    assert {path.suffix for path in sandbox.cache.glob("*/*")} == {".kjc"}


def test_a_stopped_holder_is_not_waited_for_for_ever(sandbox):
    compiler = sandbox.program("held", HELD)
    holder = sandbox.start(WORK, CXX=compiler)
    sandbox.started()
    worker = descendants(holder.pid)[0]
    os.kill(worker, signal.SIGSTOP)
    sandbox.go()
    errors = sandbox.run(WORK, CXX=compiler, TIMEOUT=3, JOBS=64).stderr
    assert "for another process to compile the conversion of float64 to int8" in errors
    os.kill(worker, signal.SIGCONT)
    sandbox.finish(holder)


def test_jobs_caps_compilers_across_processes(sandbox):
    alone = 'mkdir "$HERE/busy" || touch "$HERE/crowded"; "$CXX" "$@"; rmdir "$HERE/busy"'
    compiler = sandbox.program("alone", alone)
    scripts = [f"kokkos.array([1]).astype('int{bits}')" for bits in (8, 16, 32, 64)]
    for process in [sandbox.start(script, CXX=compiler, JOBS=1) for script in scripts]:
        sandbox.finish(process)
    assert len(sandbox.entries()) == 4
    assert not (sandbox.folder / "crowded").exists()


def strace(sandbox, *options):
    return ["strace", "-f", "-qq", "-o", sandbox.folder / "trace", *options]


@needs_strace
@pytest.mark.parametrize("error", ["ENOSYS", "ENOLCK", "524"])
def test_a_file_system_without_locks(sandbox, error):
    sandbox.quiet(WORK, prefix=strace(sandbox, "-e", f"inject=flock:error={error}"))
    assert "INJECTED" in (sandbox.folder / "trace").read_text()
    assert sandbox.stats(WORK)["cache_hits"] == 1


@needs_strace
@pytest.mark.parametrize(
    "fault", ["openat:error=ENOENT", "openat:error=ESTALE", "read:error=ESTALE"]
)
def test_an_entry_that_nfs_hides(sandbox, fault):
    sandbox.quiet(WORK)
    prefix = strace(sandbox, "-P", sandbox.named("conversion")[0], "-e", f"inject={fault}")
    assert sandbox.stats(WORK, prefix=prefix)["compiled"] == 1


@needs_strace
def test_a_hit_makes_three_calls_and_writes_nothing(sandbox):
    sandbox.quiet(WORK)
    sandbox.quiet(WORK, prefix=strace(sandbox, "-y", "-P", sandbox.named("conversion")[0]))
    calls = [
        line.split()[1].split("(")[0]
        for line in (sandbox.folder / "trace").read_text().splitlines()
    ]
    assert calls == ["openat", "read", "close"]
    sandbox.quiet(WORK, prefix=strace(sandbox, "-e", "trace=flock,execve,rename,mkdir"))
    assert (sandbox.folder / "trace").read_text().count("\n") == 1


def test_loaded_code_outlives_its_entry(sandbox):
    script = f"""
import pathlib, shutil
{WORK}
for entry in pathlib.Path({str(sandbox.cache)!r}).glob("*/*"):
    os.truncate(entry, 0)
shutil.rmtree({str(sandbox.cache)!r})
{WORK}
assert list(view.astype("int16")) == [0, 7, 0]
"""
    assert sandbox.quiet(script) == ""


def test_temporary_names_differ_between_equal_hosts(sandbox):
    if not shutil.which("strace") or subprocess.run(["unshare", "-pf", "true"]).returncode != 0:
        pytest.skip("needs strace and a pid namespace")
    names = set()
    for _ in range(2):
        prefix = [*strace(sandbox, "-e", "trace=rename"), "unshare", "-pf", "--mount-proc"]
        sandbox.quiet(WORK, prefix=prefix, env={"PYTHONHASHSEED": 0})
        trace = (sandbox.folder / "trace").read_text().splitlines()
        entry = str(sandbox.named("conversion")[0])
        names |= {line.split('"')[1] for line in trace if entry in line}
        shutil.rmtree(sandbox.cache)
    assert len(names) == 2


def mounted(options, *folders):
    mounts = "".join(
        f"mkdir -p '{f}' && mount -t tmpfs -o {options} none '{f}' && " for f in folders
    )
    return ["unshare", "-m", "sh", "-c", mounts + 'exec "$@"', "sh"]


@needs_mounts
@pytest.mark.parametrize(("options", "count"), [("ro", 1), ("size=4k", 1), ("noexec", 0)])
def test_real_mounts(sandbox, options, count):
    assert warnings(sandbox.run(WORK, prefix=mounted(options, sandbox.cache))) == count


@needs_mounts
@pytest.mark.parametrize("options", ["noexec", "ro"])
def test_a_temporary_folder_of_little_use(sandbox, options):
    folder = sandbox.folder / "tmp"
    assert sandbox.quiet(WORK, prefix=mounted(options, folder), env={"TMPDIR": folder}) == ""


@pytest.mark.parametrize("home", [None, "/proc/nowhere"])
def test_no_usable_home(sandbox, home):
    env = {"HOME": home, "XDG_CACHE_HOME": None}
    assert warnings(sandbox.run(WORK, env=env, CACHE_DIR=None)) == 1


@needs_root
def test_a_uid_with_no_name(sandbox):
    prefix = ["unshare", "--map-user=54321", "--map-group=54321"]
    if subprocess.run([*prefix, "true"]).returncode != 0:
        pytest.skip("needs a user namespace")
    env = {"HOME": None, "XDG_CACHE_HOME": None}
    assert warnings(sandbox.run(WORK, prefix=prefix, env=env, CACHE_DIR=None)) == 1


def test_a_group_shares_a_folder(sandbox):
    sandbox.cache.mkdir()
    sandbox.cache.chmod(0o2750)
    sandbox.quiet("os.umask(0o007)" + WORK)
    entry = sandbox.entries()[0]
    modes = [path.stat().st_mode & 0o7777 for path in (sandbox.cache, entry.parent, entry)]
    assert modes == [0o2750, 0o2770, 0o660]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.chmod(0o777),
        pytest.param(lambda path: os.chown(path, 54321, -1), marks=needs_root),
    ],
)
def test_a_default_cache_that_others_control_is_not_read(sandbox, spoil):
    options = {"env": {"XDG_CACHE_HOME": sandbox.folder}, "CACHE_DIR": None}
    sandbox.quiet(WORK, **options)
    folder = sandbox.folder / "kokkos-jit"
    assert folder.stat().st_mode & 0o777 == 0o700
    assert sandbox.stats(WORK, **options)["cache_hits"] == 1
    spoil(folder)
    stats = sandbox.stats(WORK, **options)
    assert (stats["cache_hits"], warnings(stats)) == (0, 1)


def test_what_rebuilds_and_what_does_not(sandbox):
    compiler = sandbox.program("compiler", 'exec "$CXX" "$@"')
    sandbox.settings["CXX"] = compiler
    sandbox.quiet(WORK)
    assert sandbox.stats(WORK, LOG="debug", JOBS=1, TIMEOUT=99)["compiled"] == 0
    flagged = sandbox.stats(WORK, FLAGS="-DX", LOG="info")
    assert flagged["compiled"] == 1
    assert "KOKKOS_JIT_FLAGS is '-DX' here and '' there" in flagged["stderr"]
    sandbox.program("compiler", '# A newer one.\nexec "$CXX" "$@"')
    upgraded = sandbox.stats(WORK, LOG="info")
    assert upgraded["compiled"] == 1
    assert f"{compiler} has changed" in upgraded["stderr"]
    moved = sandbox.cache.rename(sandbox.folder / "elsewhere")
    assert sandbox.stats(WORK, CACHE_DIR=moved)["cache_hits"] == 1


def test_a_worker_whose_parent_left_drops_work_that_has_not_started(sandbox):
    compiler = sandbox.program("held", HELD)
    holder = sandbox.start(WORK, CXX=compiler)
    sandbox.started()
    waiter = sandbox.start(WORK, CXX=compiler)
    wait_until(lambda: descendants(waiter.pid))
    worker = Path(f"/proc/{descendants(waiter.pid)[0]}/cmdline")
    waiter.kill()
    waiter.communicate()
    wait_until(lambda: not worker.exists() or not worker.read_text())
    sandbox.go()
    assert sandbox.finish(holder).stderr == ""
