"""A launch that is interrupted or fails ends soon, on all of its threads, and says why."""

import platform
import signal

import pytest

from support import HAS_CUDA, needs_openmp

ENDLESS = """
#include <unistd.h>
void cheap(int64_t i, double& sum) { sum += Kokkos::sin(1.0 * i); }
void nest(int64_t i, int64_t j, int64_t k, double& sum) { sum += Kokkos::sin(1.0 * i + j * k); }
void running(int64_t i, double& sum, bool final) { sum += Kokkos::sin(1.0 * i); }
void late(int64_t i, double& sum, int64_t from) { if (i >= from) usleep(1000); sum += 1; }
void teams(const auto& team, double& sum) { usleep(100); team.team_barrier(); sum += 1; }
"""
HOST = "kokkos.OpenMP if kokkos.get_device_available('OpenMP') else kokkos.Serial"


@pytest.mark.parametrize(
    "launch",
    [
        "kokkos.parallel_reduce(kokkos.RangePolicy(n**3, space=host), lib.cheap)",
        "kokkos.parallel_reduce(kokkos.MDRangePolicy((n, n, n), space=host), lib.nest)",
        "kokkos.parallel_scan(kokkos.RangePolicy(n**3, space=host), lib.running)",
        "kokkos.parallel_reduce(kokkos.RangePolicy(8 * n, space=host), lib.late, 4 * n)",
        "kokkos.parallel_reduce(kokkos.TeamPolicy(999 * n, space=host), lib.teams)",
    ],
    ids=["range", "nest", "scan", "only another thread is busy", "teams"],
)
def test_ctrl_c_ends_a_launch(warm_sandbox, launch):
    warm_sandbox.quiet(f"""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        lib, host = kokkos.compile({ENDLESS!r}), {HOST}
        launch = lambda n: {launch}
        before = launch(2)
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        signal.alarm(30)
        try:
            launch(10**6)
        except KeyboardInterrupt:
            assert launch(2) == before
        else:
            sys.exit("it ran to its end")
    """)


def test_a_handler_of_the_programs_own_sees_whole_arrays(warm_sandbox):
    source = "#include <unistd.h>\nvoid f(int64_t i, auto x) { usleep(1000); x(i) = 1; }"
    script = f"""
        import signal, threading, numpy as np
        f, x = kokkos.compile({source!r}).f, np.zeros(600)
        kokkos.parallel_for(1, f, x)
        signal.signal(signal.SIGINT, lambda *_: print(x.all()))
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        kokkos.parallel_for(600, f, x)
    """
    assert warm_sandbox.quiet(script) == "True"


def outcome(sandbox, source, launch, **options):
    """What the launch raises, and its array afterwards. The process must go on to launch again."""
    return sandbox.quiet(f"""
        import numpy as np
        kokkos.initialize(num_threads=2)
        f, x = kokkos.compile({source!r}, **{options!r}).f, np.zeros(4, int)
        for _ in range(2):
            try:
                kokkos.parallel_for({launch}, f, x)
            except Exception as error:
                print(type(error).__name__, error, x)
    """).splitlines()[1]


@needs_openmp
@pytest.mark.parametrize(
    "body",
    [
        'if (team.team_rank() == 1) Kokkos::abort("boom"); team.team_barrier();',
        'int v; Kokkos::single(Kokkos::PerTeam(team), [&](int&) { Kokkos::abort("boom"); }, v);',
    ],
    ids=["barrier", "broadcast"],
)
def test_the_mates_of_a_member_that_fails_go_no_further(warm_sandbox, body):
    source = f"void f(const auto& team, auto x) {{ {body} x(team.league_rank()) = 9; }}"
    said = outcome(warm_sandbox, source, "kokkos.TeamPolicy(4, 2)")
    assert said.startswith("RuntimeError")
    assert said.endswith("boom [0 0 0 0]")


@pytest.mark.parametrize("headers", ["auto", "full"])
@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("#include <cassert>\nvoid f(int64_t i, auto x) { assert(x(i) > 0); }", "x(i) > 0"),
        ("void f(int64_t i, auto x) noexcept { if (x(i) == 0) throw 1; }", "RuntimeError"),
        pytest.param(
            "void f(int64_t i, auto x) { x(i) = (i + 7) / x(i); }",
            "ZeroDivisionError f: ",
            marks=pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 traps"),
        ),
    ],
    ids=["assert", "noexcept", "division"],
)
def test_what_would_end_a_c_program_raises(warm_sandbox, source, said, headers):
    assert said in outcome(warm_sandbox, source, "4", opt={"headers": headers})


@pytest.mark.skipif(HAS_CUDA, reason="the driver has handlers of its own")
def test_a_crash_names_the_kernel(warm_sandbox):
    script = """
        import numpy as np
        lib = kokkos.compile("void wild(int64_t i, auto x) { x(i << 44) = 1; }")
        kokkos.parallel_for(4, lib.wild, np.zeros(1))
    """
    errors = warm_sandbox.run(script, prefix=["prlimit", "--core=0"], status=-signal.SIGSEGV).stderr
    assert errors.count("the kernel 'wild'") == errors.count("errctl=basic") == 1
