"""Every operation on whole Views, small and large, cold and warm, beside NumPy or CuPy."""

import tempfile

from harness import HAS_CUDA, SEED, in_fresh_process, report

# Ours, then the peer's. Each of the peer's names is the same memory as the View in capitals.
OPERATIONS = {
    "create and write": ("kokkos.deep_copy(kokkos.array(shape, space=space), 1)", "xp.ones(shape)"),
    "fill": ("A[...] = 2.5", "a[...] = 2.5"),
    "fill a slice": ("A[1:-1, ::2] = 2.5", "a[1:-1, ::2] = 2.5"),
    "copy": ("B[...] = A", "b[...] = a"),
    "copy an interior": ("B[1:-1, 1:-1] = A[2:, 2:]", "b[1:-1, 1:-1] = a[2:, 2:]"),
    "copy every other column": ("B[:, 1::2] = A[:, :-1:2]", "b[:, 1::2] = a[:, :-1:2]"),
    "copy reversed": ("B[...] = A[::-1, ::-1]", "b[...] = a[::-1, ::-1]"),
    "shift in place": ("B[1:] = B[:-1]", "b[1:] = b[:-1]"),
    "broadcast a row": ("B[...] = A[0]", "b[...] = a[0]"),
    "broadcast a column": ("B[...] = A[:, :1]", "b[...] = a[:, :1]"),
    "assign float64 to float32": ("F[...] = A", "f[...] = a"),
    "assign an array to float32": ("F[...] = a", "f[...] = a"),
    "astype float32": ("A.astype('float32')", "a.astype('float32')"),
    "astype float16": ("F.astype('float16')", "f.astype('float16')"),
    "astype from int32": ("I.astype('float64')", "i.astype('float64')"),
    "mirror": ("A.create_mirror()", "a.get() if gpu else a.copy()"),
    "copy from the host": ("B[...] = host", "b.set(host) if gpu else xp.copyto(b, host)"),
    "pickle": ("pickle.loads(pickle.dumps(A, 5))", "pickle.loads(pickle.dumps(a, 5))"),
    "sum": ("A.sum()", "float(a.sum())"),
    "sum of float32": ("F.sum()", "float(f.sum())"),
    "sum of a slice": ("A[1:, 1:].sum()", "float(a[1:, 1:].sum())"),
    "min": ("A.min()", "float(a.min())"),
    "max of int32": ("I.max()", "int(i.max())"),
    "fill_random": ("kokkos.fill_random(B, pool)", "rng.random(out=b)"),
    "fill_random from a seed": (
        "kokkos.fill_random(B, 7)",
        "xp.random.default_rng(7).random(out=b)",
    ),
    "copy and sort": ("Y[...] = X; kokkos.sort(Y)", "y[...] = x; y.sort()"),
    "parallel_for": ("kokkos.parallel_for(n, lib().scale, X, Y)", "xp.multiply(x, 3, out=y)"),
    "parallel_reduce": ("kokkos.parallel_reduce(n, lib().dot, X, Y)", "float(x @ y)"),
    "parallel_scan": ("kokkos.parallel_scan(n, lib().prefix, X, Y)", "xp.cumsum(x, out=y)"),
    "teams": ("kokkos.parallel_for(teams, lib(True).rows, A, Y)", "a.sum(axis=1, out=y[: len(a)])"),
}
SETUP = '''
import functools, pickle, timeit, numpy as np, kokkos
space = kokkos.DefaultMemorySpace
gpu = space != kokkos.HostSpace
xp = __import__("cupy") if gpu else np
host = np.random.default_rng(0).random(shape)
a, b, f, i = (xp.array(1000 * host, dtype) for dtype in ("f8", "f8", "f4", "i4"))
x, y, n = a.ravel().copy(), b.ravel(), a.size
A, B, F, I, X, Y = map(kokkos.array, (a, b, f, i, x, y))
pool, rng = kokkos.RandomPool(64, space, 1), xp.random.default_rng(1)
teams = kokkos.TeamPolicy(shape[0])
LOOPS = """
KOKKOS_FUNCTION void scale(int64_t i, auto x, auto y) { y(i) = 3 * x(i); }
KOKKOS_FUNCTION void dot(int64_t i, double& sum, auto x, auto y) { sum += x(i) * y(i); }
KOKKOS_FUNCTION void prefix(int64_t i, double& sum, bool final, auto x, auto y) {
  sum += x(i);
  if (final) y(i) = sum;
}"""
TEAMS = """
KOKKOS_FUNCTION void rows(const auto& team, auto a, auto y) {
  const int row = team.league_rank();
  double sum = 0;
  Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, a.extent_int(1)),
                          [&](int j, double& part) { part += a(row, j); }, sum);
  y(row) = sum;
}"""
lib = functools.cache(lambda teams=False: kokkos.compile(TEAMS if teams else LOOPS))
def seconds(statement, calls):
    began = now()
    timeit.timeit(statement, number=calls, globals=globals())
    gpu and kokkos.fence()
    return (now() - began) / calls
def warm(statement):
    seconds(statement, 4)
    kokkos.jit.wait()
    calls = max(1, min(2000, int(0.01 / seconds(statement, 2))))
    seconds(statement, calls)
    kokkos.jit.wait()
    return min(seconds(statement, calls) for _ in range(5))
'''


def measure(shape: tuple[int, int], expression: str, cache: str) -> list[list[float]]:
    """`expression` of `ours` and `theirs`, for each operation in turn, in one fresh process."""
    rows = f"[{expression} for ours, theirs in {list(OPERATIONS.values())}]"
    script = f"shape = {shape}{SETUP}print(json.dumps({rows}))"
    return in_fresh_process(script, {"KOKKOS_JIT_CACHE_DIR": cache})


def main() -> None:
    small = (6 + SEED % 7, 9 + SEED % 5)
    large = ((9000 if HAS_CUDA else 2500) + SEED * 37 % 1000, 3000 + SEED * 91 % 1000)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        first = [measure(small, "1e3 * seconds(ours, 1)", cache) for _ in range(2)]
        tiny, big = (measure(s, "(warm(ours), warm(theirs))", cache) for s in (small, large))
    rows = [
        [name, cold, cached, 1e6 * s[0], s[1] / s[0], 1e3 * b[0], b[1] / b[0]]
        for name, cold, cached, s, b in zip(OPERATIONS, *first, tiny, big, strict=True)
    ]
    faster = f"x {'CuPy' if HAS_CUDA else 'NumPy'}"
    columns = ["", "first ever, ms", "first from the cache, ms", "small, µs", faster]
    title = f"Operations on float64 Views of shape {small} and {large}"
    report(
        f"operations-{'gpu' if HAS_CUDA else 'cpu'}", title, [*columns, "large, ms", faster], rows
    )


if __name__ == "__main__":
    main()
