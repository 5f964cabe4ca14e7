"""Version 0.2.0 ran this with KOKKOS_JIT_RECORD=used.rec and KOKKOS_JIT_AUTOTUNE=basic.

tuned.kjb is that run's tuning record and one of its View shims, as `cache export` wrote them.
"""

import sys

import numpy as np

import kokkos

SOURCE = """
KOKKOS_FUNCTION void count(int64_t i, int64_t j, int64_t k, auto x) { x(i, j, k) += STEP; }
KOKKOS_FUNCTION void ends(int64_t i, double& low, double& high, auto x, double scale) {
  low = Kokkos::fmin(low, scale * x(i));
  high = Kokkos::fmax(high, scale * x(i));
}
int twice(int n) { return 2 * n; }
"""

lib = kokkos.compile(SOURCE, defines={"STEP": 2}, opt=("blocking", "simd"))
x = kokkos.array([8, 150, 600], order="C")
launches = int(sys.argv[1])
for _ in range(launches):
    kokkos.parallel_for(x.shape, lib.count, x)
assert x.astype("int32").sum() == 2 * launches * 8 * 150 * 600

values = np.arange(10, dtype="float32")[::3]
assert kokkos.parallel_reduce(4, lib.ends, values, -0.5, reducer=(kokkos.Min, kokkos.Max)) == (
    -4.5,
    0,
)
assert lib.twice(4) == 8
print(lib.count.explain())
