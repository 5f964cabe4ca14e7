"""The cost of one call on an 8x8 View, beside pykokkos-base and NumPy."""

from harness import in_fresh_process, peer_environment, report

CALLS = {
    "create": ("kokkos.array([8, 8], dtype=kokkos.double)", "np.zeros((8, 8))"),
    "wrap": ("kokkos.array(a)", None),
    "read an element": ("v[3, 4]", "a[3, 4]"),
    "write an element": ("v[3, 4] = 1.5", "a[3, 4] = 1.5"),
    "np.asarray": ("np.asarray(v)", None),
    "deep_copy": ("kokkos.deep_copy(w, v)", "np.copyto(b, a)"),
    "deep_copy across layouts": ("kokkos.deep_copy(left, v)", "np.copyto(f, a)"),
    "create_mirror_view": ("v.create_mirror_view()", None),
    "shape": ("v.shape", "a.shape"),
}
ONLY_OURS = {
    "slice": ("v[1:, ::2]", "a[1:, ::2]"),
    "transpose": ("v.T", "a.T"),
    "fill": ("kokkos.deep_copy(v, 1.0)", "a.fill(1.0)"),
    "assign to a slice": ("v[1] = w[2]", "a[1] = b[2]"),
    "astype": ("v.astype(kokkos.float32)", "a.astype(np.float32)"),
    "np.from_dlpack": ("np.from_dlpack(v)", "np.from_dlpack(a)"),
}

SCRIPT = """
import timeit, numpy as np, kokkos
kokkos.initialize()
a, b, f = np.ones((8, 8)), np.ones((8, 8)), np.ones((8, 8), order="F")
v, w, left = kokkos.array([8, 8]), kokkos.array([8, 8]), kokkos.array([8, 8], order="F")
def microseconds(call):
    timeit.timeit(call, number=1, globals=globals())
    hasattr(kokkos, "jit") and kokkos.jit.wait()
    return 50 * min(timeit.repeat(call, number=20_000, repeat=7, globals=globals()))
print(json.dumps([call and microseconds(call) for call in {calls}]))
del v, w, left
"""


def main() -> None:
    every = CALLS | ONLY_OURS
    ours, numpy = (
        in_fresh_process(SCRIPT.format(calls=[pair[side] for pair in every.values()]))
        for side in (0, 1)
    )
    base = [None] * len(every)
    if variables := peer_environment("PYKOKKOS_BASE", "pykokkos-base"):
        calls = [pair[0] for pair in CALLS.values()] + [None] * len(ONLY_OURS)
        base = in_fresh_process(SCRIPT.format(calls=calls), variables)
    rows = [
        [name, mine, theirs, theirs and theirs / mine, plain]
        for name, mine, theirs, plain in zip(every, ours, base, numpy, strict=True)
    ]
    columns = ["call", "kokkos-jit", "pykokkos-base", "x faster", "NumPy"]
    report("calls", "One call on an 8x8 View, µs", columns, rows)


if __name__ == "__main__":
    main()
