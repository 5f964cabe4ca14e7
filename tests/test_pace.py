"""Quick host loops stay on the calling thread, and slow ones do not."""

import numpy as np
import pytest

from support import needs_openmp

SOURCE = """
#include <pthread.h>
#include <unistd.h>
void note(int64_t i, double& sum, auto x, auto threads, auto pause) {
  if (pause(i) > 0) usleep(pause(i));
  threads(i) = pthread_self();
  sum += x(i);
}"""


@needs_openmp
@pytest.mark.parametrize("slow", [np.s_[:], np.s_[4:]], ids=["everywhere", "later"])
def test_a_loop_that_turns_slow_gets_its_threads_back(warm_sandbox, slow):
    script = f"""
        import numpy as np
        kokkos.initialize(num_threads=4)
        note = kokkos.compile({SOURCE!r}).note
        x, threads, pause = np.random.default_rng(0).random(8), np.zeros(8, "u8"), np.zeros(8, "i4")
        sums = {{kokkos.parallel_reduce(8, note, x, threads, pause) for _ in range(1000)}}
        pause[{slow!r}] = 1000
        for _ in range(2):
            sums.add(kokkos.parallel_reduce(8, note, x, threads, pause))
        print(len(sums), len(set(threads)))
    """
    assert warm_sandbox.run(script).stdout.split()[-2:] == ["1", "4"]
