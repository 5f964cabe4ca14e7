"""Starting, ending, threads and fork, each in a real process."""

import pytest

from support import HAS_CUDA, INSTALLATION

THREADS = "print(kokkos.libpykokkos._host_threads())"


def test_import_touches_nothing(sandbox):
    sandbox.PREAMBLE = ""
    sandbox.quiet("""
        import os, sys
        before = os.sched_getaffinity(0), {k for k in os.environ if k.startswith("OMP_")}
        import kokkos
        assert not kokkos.is_initialized() and "numpy" not in sys.modules
        assert len(os.listdir("/proc/self/task")) == 1
        kokkos.initialize()
        inherited = {line.split("=")[0] for line in os.popen("env") if line.startswith("OMP_")}
        assert before == (os.sched_getaffinity(0), inherited)
    """)
    assert list(sandbox.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("call", "arguments", "env"),
    [
        ("num_threads=3", ["--kokkos-num-threads=1"], {}),
        ("", ["--help", "--kokkos-num-threads=3"], {"KOKKOS_NUM_THREADS": "1"}),
        ("", ["--", "--kokkos-num-threads=1"], {"KOKKOS_NUM_THREADS": " 3\r"}),
        ("", [], {"OMP_NUM_THREADS": "3", "KOKKOS_TUNE_INTERNALS": "No"}),
    ],
)
def test_keywords_beat_flags_and_flags_beat_variables(sandbox, call, arguments, env):
    script = f"argv = sys.argv[:]; assert kokkos.initialize({call}); assert argv == sys.argv\n"
    assert sandbox.run(script + THREADS, *arguments, env=env).stdout.split()[-1] == "3"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("sys.argv.append('--kokkos-num-threads=0')", "--kokkos-num-threads is '0'"),
        ("sys.argv.append('--kokkos-device-id')", "--kokkos-device-id is ''"),
        ("sys.argv.append('--kokkos-map-device-id-by=luck')", "mpi_rank or random"),
        ("os.environ['KOKKOS_NUM_THREADS'] = 'many'", "KOKKOS_NUM_THREADS is 'many'"),
        ("os.environ['OMP_NUM_THREADS'] = '100000'", "OMP_NUM_THREADS is '100000'"),
        ("os.environ['KOKKOS_DISABLE_WARNINGS'] = 'maybe'", "KOKKOS_DISABLE_WARNINGS"),
        ("os.environ['KOKKOS_TOOLS_LIBS'] = '/no/tool.so'", "/no/tool.so"),
        *[("os.environ['KOKKOS_DEVICE_ID'] = '99'", "device id is 99")] * HAS_CUDA,
    ],
)
def test_what_kokkos_would_abort_on_raises_and_can_be_mended(sandbox, setting, cause):
    output = sandbox.quiet(f"""
        clean = dict(os.environ)
        {setting}
        try:
            kokkos.initialize()
        except ValueError as error:
            print(error)
        del sys.argv[1:]
        os.environ.clear()
        os.environ.update(clean)
        assert kokkos.initialize()
    """)
    assert cause in output


def test_help_leaves_through_python(sandbox):
    script = "try:\n kokkos.initialize()\nfinally:\n print('unwound')"
    output = sandbox.quiet(script, "--kokkos-help")
    assert "KOKKOS_NUM_THREADS" in output
    assert "unwound" in output


@pytest.mark.parametrize("ending", ["kokkos.finalize()", ""])
def test_views_and_aliases_alive_at_the_end(warm_sandbox, ending):
    output = warm_sandbox.quiet(f"""
        import numpy as np
        views = [kokkos.array([600, 600], space=space) for space in kokkos.memory_spaces
                 if kokkos.get_memory_space_available(space)]
        part, wrapped = views[0][1:], kokkos.array(np.ones(3))
        alias, tensor = np.asarray(part), part.__dlpack__()
        alias[...] = 2
        {ending}
        del views[0], part
        print(alias.sum(), wrapped[0])
    """)
    assert output == f"{2.0 * 599 * 600} 1.0"


@pytest.mark.parametrize("ending", ["kokkos.finalize()", ""])
def test_finalize_hooks_run(warm_sandbox, ending):
    source = 'void f() { Kokkos::push_finalize_hook([] { std::puts("hook"); }); }'
    assert warm_sandbox.quiet(f"kokkos.compile({source!r}).f()\n{ending}") == "hook"


def test_work_after_finalize_raises(warm_sandbox):
    script = "v = kokkos.array([2]); kokkos.finalize(); kokkos.deep_copy(v, 1)"
    assert "has been finalized" in warm_sandbox.run(script, status=1).stderr


def test_a_running_kokkos_is_adopted_and_left_to_its_owner(warm_sandbox):
    output = warm_sandbox.quiet(
        """
        import ctypes
        library = ctypes.CDLL(sys.argv[1])
        count, words = ctypes.c_int(0), (ctypes.c_char_p * 1)()
        library._ZN6Kokkos10initializeERiPPc(ctypes.byref(count), words)
        view = kokkos.array([2])
        print(kokkos.initialize(), kokkos.finalize(), kokkos.is_initialized())
        library._ZN6Kokkos8finalizeEv()
        print(kokkos.is_finalized())
        """,
        INSTALLATION["kokkos_library"],
        env={"OMP_PROC_BIND": "false"},
    )
    assert output.split() == ["False", "False", "True", "True"]


COPIES = """
import numpy as np

def transposes(seed):
    values = np.random.default_rng(seed).random((400, 500))
    view = kokkos.array(values.shape, layout=kokkos.LayoutLeft)
    kokkos.deep_copy(view, values)
    return np.array_equal(view, values)
"""


def test_many_threads_from_the_first_use_on(sandbox):
    stats = sandbox.stats(
        COPIES
        + "from concurrent.futures import ThreadPoolExecutor\n"
        + "assert all(ThreadPoolExecutor(8).map(transposes, range(200)))"
    )
    assert (stats["compiled"], stats["stderr"]) == (1, "")


def test_two_threads_launch_teams_at_once(warm_sandbox):
    """It takes a Kokkos with ATOMICS_BYPASS, which has no lock of its own, to make this fail."""
    source = """void add(const auto& team, double& sum, double each) {
        volatile double* mine = static_cast<double*>(team.team_shmem().get_shmem(8));
        *mine = each;
        for (int k = 0; k < 100; ++k) sum += *mine;
    }"""
    script = f"""
        from concurrent.futures import ThreadPoolExecutor
        add = kokkos.compile({source!r}).add
        policy = kokkos.TeamPolicy(500, 1, scratch=64, space=kokkos.Serial)
        def sums(each):
            return {{kokkos.parallel_reduce(policy, add, each) for _ in range(1000)}}
        print(*ThreadPoolExecutor(2).map(sums, [1.0, 2.0]))
    """
    assert warm_sandbox.quiet(script) == "{50000.0} {100000.0}"


def test_exit_while_daemon_threads_copy(warm_sandbox):
    script = """
import contextlib, threading, time
def spin():
    with contextlib.suppress(RuntimeError):
        while transposes(0):
            kokkos.jit.wait()
for _ in range(3):
    threading.Thread(target=spin, daemon=True).start()
time.sleep(0.2)
"""
    for _ in range(3):
        assert warm_sandbox.quiet(COPIES + script) == ""


@pytest.mark.parametrize("work", ["view.sum(axis=0)", "kokkos.tools.mark_event('')"])
def test_a_slow_exit_while_daemon_threads_run_python_inside_a_call(warm_sandbox, work):
    script = f"""
        import contextlib, threading, time, numpy
        view = kokkos.array([300, 300])
        kokkos.tools.set_profile_event_callback(lambda name: time.sleep(0.01))
        def spin():
            with contextlib.suppress(RuntimeError):
                while True:
                    {work}
        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)
        sys.modules["slow"] = Slow()
        threading.Thread(target=spin, daemon=True).start()
        time.sleep(0.1)
    """
    assert warm_sandbox.quiet(script) == ""


def test_fork_after_threads_and_during_a_compile(sandbox):
    script = """
assert transposes(0)
child = os.fork()
assert transposes(1)
kokkos.jit.wait()
assert transposes(2) and kokkos.jit.stats()["served_by_shims"] > 0
if child:
    print(os.waitpid(child, 0)[1])
"""
    assert sandbox.quiet(COPIES + script, env={"PYTHONWARNINGS": "ignore"}) == "0"
