"""Background shims: the queue, the worker and the compilers."""

import functools
import math
import os
import platform
import pty
import shutil
import signal
import subprocess
import sys
import time

import pytest

import kokkos
from support import HAS_CUDA, HELD, INSTALLATION, ROOT, SPACES, needs_clang, wait_until

ONE_VIEW = "v = kokkos.array([40, 40])\n"
COPY = ONE_VIEW + "v[0] = 3; kokkos.deep_copy(v.T, v.create_mirror()); assert v[5, 0] == 3\n"


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_one_process_compiles_and_the_next_does_not(sandbox, space):
    script = f"""
        v = kokkos.array([2] * 7, rank=7, dtype=kokkos.double, layout=kokkos.LayoutLeft,
                         space=kokkos.{space.name})
        kokkos.jit.wait()
        kokkos.deep_copy(v, 1.0)
    """
    cold, warm = sandbox.stats(script), sandbox.stats(script)
    assert (cold["compiled"], cold["cache_hits"], cold["stderr"]) == (1, 0, "")
    assert (warm["compiled"], warm["cache_hits"], warm["stderr"]) == (0, 1, "")
    assert cold["served_by_shims"] > 0
    assert warm["served_by_shims"] > 0


@pytest.mark.parametrize("work", ["kokkos.deep_copy(v, 2.0)", "kokkos.deep_copy(v, a.T)"])
def test_a_loaded_shim_really_runs(sandbox, work):
    script = f"""
        import numpy as np
        a, v = np.full((40, 40), 2.0), kokkos.array([40, 40])
        kokkos.jit.wait()
        print("loaded", flush=True)
        {work}
        print(np.array_equal(v, a))
    """
    flags = f"-finstrument-functions -Wl,-Bsymbolic -include '{ROOT}/tests/native/spy.hpp'"
    assert sandbox.quiet(script, FLAGS=flags).split() == ["loaded", "shim", "True"]


def test_views_and_exit_never_wait_for_the_compiler(sandbox):
    process = sandbox.start(COPY + "input()", CXX=sandbox.program("held", HELD), JOBS=1)
    sandbox.started()
    process.stdin.write("\n")
    # This reads to the end of the pipes, so it also shows that the worker holds none of them.
    assert sandbox.finish(process).stderr == ""
    assert sandbox.entries() == []
    sandbox.go()
    wait_until(sandbox.entries)
    assert sandbox.stats(ONE_VIEW, CXX=sandbox.folder / "held")["cache_hits"] == 1


def test_awaited_work_goes_first(sandbox):
    compiler = sandbox.program("logged", 'cat kj-shim.cpp >> "$HERE/order"; exec "$CXX" "$@"')
    script = "views = [kokkos.array(1, rank=r) for r in range(5)]; views[1].astype('int8')"
    sandbox.stats(script, CXX=compiler, JOBS=1)
    order = [line for line in (sandbox.folder / "order").read_text().splitlines() if "To =" in line]
    assert ["Into" in line for line in order].index(True) <= 1


def test_ctrl_c_ends_a_wait(sandbox):
    script = ONE_VIEW + "try:\n kokkos.jit.wait()\nexcept KeyboardInterrupt:\n print('stopped')"
    process = sandbox.start(script, CXX=sandbox.program("held", HELD), TIMEOUT=20)
    sandbox.started()
    process.send_signal(signal.SIGINT)
    assert sandbox.finish(process).stdout == "stopped\n"
    sandbox.go()


def test_a_long_wait_is_announced_on_a_terminal(sandbox):
    terminal, screen = pty.openpty()
    script = sandbox.PREAMBLE + ONE_VIEW + "kokkos.jit.wait()"
    env = sandbox.environment(CXX=sandbox.program("held", HELD))
    with subprocess.Popen([sys.executable, "-c", script], env=env, stderr=screen):
        shown = os.read(terminal, 1000).decode()
        sandbox.go()
    os.close(terminal)
    os.close(screen)
    assert "compiling KokkosView<float64**, LayoutRight, HostSpace>" in shown


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (None, "cannot start"),
        ("echo 'error: no licence' >&2; exit 1", "no licence"),
        ("exit 0", "wrote nothing"),
        ("kill -SEGV $$", "Segmentation fault"),
        ("sleep 100", "KOKKOS_JIT_TIMEOUT"),
        ("echo junk > kj-product; echo 'kj-product:' > kj-inputs.d", "cannot be loaded"),
    ],
)
def test_without_a_working_compiler_there_is_one_warning(sandbox, body, cause):
    compiler = sandbox.program("broken", body) if body else "/no/such/compiler"
    stats = sandbox.stats(COPY + "kokkos.array([2])", CXX=compiler, TIMEOUT=0.3, JOBS=64)
    assert (stats["compiled"], stats["served_by_shims"]) == (0, 0)
    assert stats["failed"] > 1
    assert stats["stderr"].count("warning") == 1
    assert cause in stats["stderr"]


def test_a_killed_compiler_is_not_remembered(sandbox):
    compiler = sandbox.program("once", 'mkdir "$HERE/died" && kill -9 $$; exec "$CXX" "$@"')
    script = """
        kokkos.config.mode = "lazy"
        v = kokkos.array([2])
        try:
            v.astype("int8")
        except kokkos.CompileError as error:
            print("Killed" in str(error), list(v.astype("int8")))
    """
    assert sandbox.quiet(script, CXX=compiler) == "True [0, 0]"


@pytest.mark.parametrize("mode", ["lazy", "never"])
def test_modes_that_do_not_compile_ahead_still_use_the_cache(sandbox, mode):
    cold = sandbox.stats(COPY, MODE=mode)
    assert (cold["compiled"], cold["failed"], cold["stderr"]) == (0, 0, "")
    assert not sandbox.cache.exists()
    sandbox.stats(ONE_VIEW)
    assert sandbox.stats(ONE_VIEW, MODE=mode)["cache_hits"] == 1


def test_the_compiler_that_built_kokkos_serves_too(sandbox):
    stats = sandbox.stats(ONE_VIEW + "kokkos.jit.wait()\n" + COPY, CXX=INSTALLATION["compiler"])
    assert (stats["failed"], stats["stderr"]) == (0, "")
    assert stats["served_by_shims"] > 0


@needs_clang
def test_a_moved_package_keeps_its_hits_and_needs_no_llvm(sandbox):
    sandbox.stats(ONE_VIEW)
    home = sandbox.folder / "a b $(c) 'd'"
    shutil.copytree(kokkos.__path__[0], home / "kokkos", copy_function=shutil.copy)
    (home / "kokkos/kokkos-jit-clang").unlink()
    script = f"assert 'a b' in kokkos.__file__\n{ONE_VIEW}kokkos.array([2])"
    stats = sandbox.stats(script, env={"PYTHONPATH": home})
    assert (stats["cache_hits"], stats["compiled"], stats["stderr"]) == (1, 1, "")


@needs_clang
def test_one_precompiled_header_serves_every_shim(sandbox):
    log = sandbox.stats("[kokkos.array(1, rank=r) for r in range(3)]", LOG="debug")["stderr"]
    assert (log.count("c++-header"), log.count("-include-pch")) == (1, 3)


def test_a_warm_run_starts_no_process_and_loads_no_llvm(sandbox):
    script = """
        import resource
        kokkos.array([2]), kokkos.jit.wait()
        with open("/proc/self/maps") as maps:
            print("LLVM" in maps.read(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt)
    """
    children = sandbox.quiet(script, MODE="never").split()[1]
    assert sandbox.quiet(script) != f"False {children}"
    assert sandbox.quiet(script) == f"False {children}"


def test_many_shims_keep_no_files_open(sandbox):
    script = """
        def count(ranks):
            [kokkos.array(1, rank=rank) for rank in ranks], kokkos.jit.wait()
            return len(os.listdir("/proc/self/fd"))
        print(count([0]) - count([1, 2, 3]) >= 0)
    """
    sandbox.quiet(script)
    assert sandbox.quiet(script) == "True"


@pytest.mark.parametrize("compiler", [None, INSTALLATION["compiler"]])
def test_a_missing_return_is_an_error_and_warnings_are_not_shown(warm_sandbox, compiler):
    source = """[[deprecated]] void old() {}
        void noisy() { old(); }
        double f(double a) { const char* why = "out of memory"; }"""
    script = f"""
        try:
            kokkos.compile({source!r}).f(1.0)
        except kokkos.CompileError as error:
            print(error.line, error.output)
    """
    output = warm_sandbox.quiet(script, CXX=compiler)
    assert output.startswith("3 ")
    assert "return-type" in output
    assert not any(word in output for word in ("deprecated", "noisy", "ended with status"))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
def test_a_functions_own_target_is_kept(sandbox):
    source = """#include <immintrin.h>
        __attribute__((target("avx2"))) int g(int a) {
          return _mm256_movemask_epi8(_mm256_shuffle_epi8(_mm256_set1_epi8(a), __m256i{a}));
        }
        void f(int64_t i, auto x) { x(i) = __builtin_cpu_supports("avx2") ? g(-1 - x(i)) : -1; }"""
    script = f"""
        x = kokkos.array([1], dtype="int32")
        kokkos.parallel_for(1, kokkos.compile({source!r}).f, x)
        print(x[0] != 0)
    """
    assert sandbox.quiet(script, ARCH="x86-64-v2", MODE="lazy") == "True"


def test_a_debugger_can_open_a_shim(sandbox):
    script = """
        import ctypes
        kokkos.array([2]), kokkos.jit.wait()
        names = []
        note = lambda info, size, data: names.append(info[1].decode()) or 0
        word = ctypes.c_long
        Visit = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_char_p), word, word)
        ctypes.CDLL(None).dl_iterate_phdr(Visit(note), None)
        print(any(name.startswith(f"/proc/{os.getpid()}/fd/") for name in names))
    """
    assert sandbox.quiet(script) == "True"


def test_the_environment_may_change_while_workers_start(sandbox):
    script = """
        views = [kokkos.array(1, rank=rank) for rank in range(4)]
        while kokkos.jit.stats()["pending"]:
            for n in range(300):
                os.environ[f"V{n}"] = "x"
            for n in range(300):
                del os.environ[f"V{n}"]
    """
    stats = sandbox.stats(script)
    assert (stats["compiled"], stats["stderr"]) == (4, "")


def test_a_closed_standard_stream_stays_closed(sandbox):
    # A GPU's driver opens files of its own as it starts.
    script = (
        "kokkos.initialize(); os.close(0); kokkos.array([2]); kokkos.jit.wait(); print(os.dup(1))"
    )
    assert sandbox.quiet(script) == "0"


def test_a_compile_ends_with_the_program_that_waited_for_it(sandbox):
    script = "kokkos.compile('int f() { return 1; }').f()"
    process = sandbox.start(script, CXX=sandbox.program("held", HELD), MODE="lazy")
    compiler = sandbox.started()
    process.terminate()
    sandbox.finish(process, -signal.SIGTERM)
    wait_until(lambda: not os.path.exists(f"/proc/{compiler}"), 20)


def test_a_programs_many_compiles_starve_no_other(sandbox):
    held = sandbox.program("held", 'echo "$WHO" >> "$HERE/turns"' + HELD)
    many = """
        views = [kokkos.array(1, rank=rank, dtype=t) for rank in range(6) for t in ("f4", "f8")]
        kokkos.jit.wait()
    """
    greedy = sandbox.start(many, env={"WHO": "many"}, CXX=held, JOBS=1)
    sandbox.started()
    one = "kokkos.compile('int f() { return 1; }').f()"
    modest = sandbox.start(one, env={"WHO": "one"}, CXX=held, JOBS=1)
    # One that has waited long is the likeliest to miss its turn.
    time.sleep(4)
    sandbox.go()
    sandbox.finish(modest), sandbox.finish(greedy)
    assert (sandbox.folder / "turns").read_text().split().index("one") < 8


def test_a_compile_that_waits_its_turn_holds_up_nobody(sandbox):
    staying = ONE_VIEW + "\ninput()"
    first = sandbox.start(staying, CXX=sandbox.program("held", HELD), JOBS=2)
    sandbox.started()
    second = sandbox.start(staying, JOBS=2, LOG="info")
    assert any("waiting for one of" in line for line in second.stderr)
    assert sandbox.stats(ONE_VIEW, JOBS=2, TIMEOUT=10)["stderr"] == ""
    sandbox.go()
    for process in (first, second):
        process.communicate("\n")


def test_one_long_compile_starves_no_other(sandbox):
    # The slots are the whole node's, so these are more than any other test takes.
    held = sandbox.program("held", HELD)
    slow = [
        sandbox.start(f"kokkos.compile('int f() {{ return {n}; }}').f()", CXX=held, JOBS=4)
        for n in (1, 2)
    ]
    wait_until(
        lambda: sandbox.started() and len((sandbox.folder / "started").read_text().split()) == 2
    )
    assert sandbox.stats(ONE_VIEW, JOBS=4, TIMEOUT=30)["compiled"] == 1
    sandbox.go()
    for process in slow:
        sandbox.finish(process)


def test_compilers_use_the_cores_of_the_job(sandbox):
    compiler = sandbox.program(
        "noting", 'grep Cpus_allowed: /proc/$$/status > "$HERE/cores"; exec "$CXX" "$@"'
    )
    sandbox.stats(ONE_VIEW, CXX=compiler, env={"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"})
    with open("/proc/self/status") as status:
        assert (sandbox.folder / "cores").read_text() in list(status)
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    assert sandbox.quiet("print(kokkos.config.jobs)", prefix=one_core) == "1"


@pytest.mark.skipif(HAS_CUDA, reason="the driver reserves more addresses than the limit")
def test_a_deep_tree_of_calls_is_not_inlined_whole(warm_sandbox):
    source = "inline double h0(double x) { return std::sin(x); }\n"
    for n in range(1, 16):
        source += f"inline double h{n}(double x) {{ return h{n - 1}(x) + h{n - 1}(x + {n}); }}\n"
    source += "void f(int64_t i, double& sum) { sum += h15(i); }"
    script = f"print(kokkos.parallel_reduce(1, kokkos.compile({source!r}).f))"
    limit = ["prlimit", f"--as={2**32}"]
    got = warm_sandbox.quiet(script, prefix=limit, CXX=INSTALLATION["compiler"], TIMEOUT=60)
    terms = functools.reduce(lambda xs, n: xs + [x + n for x in xs], range(1, 16), [0])
    assert float(got) == pytest.approx(sum(map(math.sin, terms)))
