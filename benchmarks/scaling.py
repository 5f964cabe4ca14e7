"""Time and memory as the job grows: past 2**31 elements, and over a million short-lived Views."""

from harness import in_fresh_process, report

LARGE = """
import resource, kokkos
lib = kokkos.compile("KOKKOS_FUNCTION void f(int64_t i, int64_t j, auto x) { x(i, j) += 1; }")
def steps(side):
    right, left = (kokkos.array([side, side], dtype="uint8", order=order) for order in "CF")
    times = []
    for step in (
        lambda: kokkos.deep_copy(right, 1),
        lambda: kokkos.parallel_for(right.shape, lib.f, right),
        lambda: kokkos.deep_copy(left, right),
    ):
        step()
        began = now()
        step()
        times.append(now() - began)
    began = now()
    assert left.sum() == 3 * side**2
    return [side**2 / 1e9 / seconds for seconds in (*times, now() - began)]
steps(8)
kokkos.jit.wait()
peak = lambda: 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = peak()
print(json.dumps([*steps(SIDE), (peak() - before) / SIDE**2]))
"""
CYCLES = """
import resource, numpy as np, kokkos
array, peaks = np.ones((8, 8)), []
for count in (10_000, 1_000_000):
    for _ in range(count):
        np.asarray(kokkos.array([8, 8]))
        np.from_dlpack(kokkos.array(array))
    kokkos.jit.wait()
    peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
print(peaks[1] - peaks[0])
"""


def main() -> None:
    rows = [
        [f"{side}x{side}", *in_fresh_process(LARGE.replace("SIDE", str(side)))]
        for side in (4_637, 14_663, 46_369)
    ]
    columns = ["shape", "fill", "kernel", "copy across layouts", "sum", "peak bytes an element"]
    report("scaling", "Two uint8 Views on the host, 10^9 elements a second", columns, rows)
    growth = [["10^6 cycles of create, wrap, export and drop", in_fresh_process(CYCLES)]]
    report("cycles", "Growth of resident memory", ["", "KiB"], growth)


if __name__ == "__main__":
    main()
