"""Long seeded mixtures of what other tests try one at a time. ROUNDS makes them longer."""

import json
import os
import pickle

import numpy as np
import pytest

import kokkos
from support import DTYPES, LAYOUTS, assert_equal, random_array, to_view


class Mirrored:
    """Views, each with a NumPy array that shares memory with the other arrays as the View does."""

    def __init__(self, rng, dtype, target):
        self.rng, self.dtype, self.target = rng, dtype, target
        self.pairs = []

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def index(self, extent):
        return int(self.rng.integers(-extent, extent))

    def key(self, shape):
        def part(extent):
            if extent and self.rng.random() < 0.2:
                return self.index(extent)
            start, stop = (self.pick([None] * 3 + [self.index(extent + 2)]) for _ in range(2))
            return slice(start, stop, self.pick([None, 1, 2, -1, -3]))

        parts = [part(extent) for extent in shape]
        # With an ellipsis, the result is an array even at rank 0.
        first, last = sorted(self.rng.integers(len(shape) + 1, size=2))
        return (*parts[:first], ..., *parts[last:])

    def window(self, shape, lengths):
        parts = []
        for extent, length in zip(shape, lengths, strict=True):
            start = int(self.rng.integers(extent - length + 1))
            parts.append(slice(start, start + length))
        return (*parts, ...)

    def create(self, *_):
        rank = int(self.rng.integers(kokkos.max_concrete_rank + 1))
        longest = round(4000 ** (1 / max(rank, 1)))
        shape = self.rng.integers(1, longest + 1, size=rank)
        array = random_array(self.rng, shape, self.dtype)
        self.pairs.append((to_view(array, layout=self.pick(LAYOUTS)), array))

    def take_slice(self, view, array):
        key = self.key(array.shape)
        self.pairs.append((view[key], array[key]))

    def transpose(self, view, array):
        axes = self.rng.permutation(array.ndim).tolist()
        self.pairs.append((view.transpose(*axes), array.transpose(*axes)))

    def assign_element(self, view, array):
        if array.size:
            at = tuple(map(self.index, array.shape))
            assert view[at] == array[at].item()
            view[at] = array[at] = random_array(self.rng, (), array.dtype).item()

    def assign_slice(self, view, array):
        key = self.key(array.shape)
        shape = array[key].shape[self.rng.integers(array.ndim + 1) :]
        view[key] = array[key] = random_array(self.rng, shape, array.dtype)

    def copy_overlapping(self, view, array):
        lengths = [self.rng.integers(extent // 2, extent + 1) for extent in array.shape]
        dst, src = (self.window(array.shape, lengths) for _ in range(2))
        flip = (*(slice(None, None, self.pick([1, -1])) for _ in lengths), ...)
        kokkos.deep_copy(view[dst], view[src][flip])
        array[dst] = array[src][flip].copy()

    def convert(self, view, array):
        self.pairs.append((view.astype(self.target), array.astype(self.target)))

    def through_pickle(self, view, array):
        self.pairs.append((pickle.loads(pickle.dumps(view)), array.copy()))

    def through_dlpack(self, view, array):
        self.pairs.append((kokkos.array(array=OnlyDLPack(np.from_dlpack(view))), array))

    def drop(self, *_):
        del self.pairs[self.rng.integers(len(self.pairs))]

    def step(self):
        if not self.pairs:
            self.create()
        operations = [self.create, self.take_slice, self.transpose, self.assign_element,
                      self.assign_slice, self.copy_overlapping, self.convert, self.through_pickle,
                      self.through_dlpack, self.drop]  # fmt: skip
        operation = self.pick(operations) if len(self.pairs) < 8 else self.drop
        operation(*self.pick(self.pairs))
        # A write must show in every alias, and nowhere else.
        for view, array in self.pairs:
            assert_equal(view, array)


class OnlyDLPack:
    """Hides the buffer protocol, which would be preferred."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.filterwarnings("ignore:Casting complex values")
def test_random_operations_match_numpy():
    for seed in range(int(os.environ.get("ROUNDS", len(DTYPES)))):
        rng = np.random.default_rng(seed)
        # One target a round, because each pair of dtypes costs a compile.
        views = Mirrored(rng, DTYPES[seed % len(DTYPES)], str(rng.choice(DTYPES)))
        print("seed", seed)
        for _ in range(300):
            views.step()


SOAK = """
import contextlib, gc, random, signal, threading, time, traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = '''
KOKKOS_FUNCTION void fill(int64_t i, auto x, int64_t shift) { x(i) = i + shift; }
KOKKOS_FUNCTION void total(int64_t i, int64_t& sum, auto x) { sum += x(i) + BIAS; }
'''
steady = kokkos.compile(SOURCE, defines={"BIAS": 0})

def check(rng, total=steady.total, bias=0):
    n, shift = rng.randrange(1, 200_000), rng.randrange(1000)
    x = kokkos.array([n], dtype="int64")
    kokkos.parallel_for(n, steady.fill, x, shift)
    kokkos.deep_copy(x, x[::-1])
    assert (x[0], x[n - 1]) == (n - 1 + shift, shift)
    assert kokkos.parallel_reduce(n, total, x) == n * (n - 1) // 2 + n * (shift + bias)

def churn(seed, stop):
    rng = random.Random(seed)
    check(rng)
    while not stop.wait(0.002):
        check(rng)

def children():
    found = []
    for listing in Path("/proc/self/task").glob("*/children"):
        with contextlib.suppress(OSError):
            found += map(int, listing.read_text().split())
    return found

def fork(rng, *kernel):
    if child := os.fork():
        return child
    try:
        # A child that hangs would outlive the test.
        signal.alarm(120)
        check(rng, *kernel)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)

def kill_workers():
    killed = 0
    for pid in children():
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
            killed += 1
    return killed

def one_round(number):
    rng, stop = random.Random(number), threading.Event()
    # A source that the cache lacks, so that there is a worker to kill.
    fresh = kokkos.compile(SOURCE, defines={"BIAS": number}).total
    with ThreadPoolExecutor() as pool:
        try:
            threads = [pool.submit(churn, rng.random(), stop) for _ in range(3)]
            victim = pool.submit(check, random.Random(number), fresh, number)
            while not children() and not victim.done():
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.1))
            killed = kill_workers()
            with contextlib.suppress(kokkos.CompileError):
                victim.result()
            retry = pool.submit(check, random.Random(number), fresh, number)
            time.sleep(rng.uniform(0, 0.1))
            for child in [fork(rng), fork(rng, fresh, number)]:
                assert os.waitpid(child, 0)[1] == 0
            retry.result()
        finally:
            stop.set()
    for thread in threads:
        thread.result()
    return killed

def usage():
    kokkos.jit.wait()
    gc.collect()
    # A worker's pipe is closed just after its result is out, so a single count may include it.
    files = min(time.sleep(0.02) or len(os.listdir("/proc/self/fd")) for _ in range(10))
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {"files": files, "children": len(children()),
            "megabytes": pages * os.sysconf("SC_PAGE_SIZE") / 2**20}

check(random.Random(0))
kokkos.jit.wait()
one_round(1)
before = usage()
killed = sum(one_round(2 + number) for number in range(int(sys.argv[1])))
print(json.dumps([before, usage(), killed]))
"""


def test_threads_forks_and_killed_workers_leak_nothing(sandbox):
    rounds = int(os.environ.get("ROUNDS", 4))
    # Python warns of a fork among threads.
    result = sandbox.run(SOAK, rounds, env={"PYTHONWARNINGS": "ignore"})
    before, after, killed = json.loads(result.stdout)
    assert killed > 0
    assert after["files"] <= before["files"]
    assert after["children"] == before["children"] == 0
    # Each round's kernel stays loaded, and malloc keeps some of what the threads free.
    assert after["megabytes"] < before["megabytes"] + 64 + rounds
