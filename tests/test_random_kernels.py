"""Seeded random kernels give one answer: cold, hot, unoptimised, on both routes and in NumPy."""

import numpy as np
import pytest

import kokkos
from support import COMPUTE_SPACES, HAS_CUDA, explained, to_numpy, to_view

OUTPUTS = 12
WINDOW = """[&] {
    T sum = 0;
    for (int d = 0; d <= n; ++d) sum += x(i, j + d) * x(i + d, j);
    return sum;
  }()"""
# Each is the C++ and the NumPy of an operation that IEEE 754 rounds in just one way.
OPERATIONS = [
    ("({} + {})", np.add),
    ("({} - {})", np.subtract),
    ("({} * {})", np.multiply),
    ("({} / (1 + Kokkos::fabs({})))", lambda a, b: a / (1 + abs(b))),
    ("(Kokkos::sqrt(Kokkos::fabs({})) * {})", lambda a, b: np.sqrt(abs(a)) * b),
    ("(Kokkos::floor({}) + {})", lambda a, b: np.floor(a) + b),
    ("Kokkos::fmax({}, {})", np.fmax),
    ("({} > 0 ? {} : T(n))", None),
]


class Kernel:
    """`out(k, i, j)` is the kth random expression of x, its neighbours, the indices and n."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.dtype = np.dtype(["float64", "float32"][seed % 2])
        self.n = int(rng.integers(1, 6))
        self.shape = int(rng.integers(300, 400)), int(rng.integers(400, 500))
        padded = self.shape[0] + self.n, self.shape[1] + self.n
        self.x = np.asarray(rng.standard_normal(padded), self.dtype, order=rng.choice(["C", "F"]))
        texts, values = zip(*(self.expression(3) for _ in range(OUTPUTS)), strict=True)
        self.expected = np.array([np.broadcast_to(value, self.shape) for value in values])
        self.source = (
            "KOKKOS_FUNCTION void f(int64_t i, int64_t j, auto out, auto x, int n) {\n"
            "  using T = typename decltype(out)::value_type;\n"
            + "".join(f"  out({k}, i, j) = {text};\n" for k, text in enumerate(texts))
            + "}"
        )

    def shifted(self, down, right):
        return self.x[down : down + self.shape[0], right : right + self.shape[1]]

    def leaf(self):
        real, n = self.dtype.type, self.n
        number = round(self.rng.uniform(-3, 3), 2)
        leaves = [
            ("x(i, j)", self.shifted(0, 0)),
            ("x(i + n, j + 1)", self.shifted(n, 1)),
            (f"T({number})", real(number)),
            (f"(T({number}) * n)", real(number) * real(n)),
            ("T(j % n)", (np.arange(self.shape[1]) % n).astype(real)),
            (WINDOW, sum(self.shifted(0, d) * self.shifted(d, 0) for d in range(n + 1))),
        ]
        return leaves[self.rng.integers(len(leaves))]

    def expression(self, depth):
        if depth == 0:
            return self.leaf()
        text, operation = OPERATIONS[self.rng.integers(len(OPERATIONS))]
        (a_text, a), (b_text, b) = (self.expression(depth - 1) for _ in range(2))
        value = operation(a, b) if operation else np.where(a > 0, b, self.dtype.type(self.n))
        return text.format(a_text, b_text), value

    def run(self, space, opt, heats=False):
        f, x = kokkos.compile(self.source, opt=opt).f, to_view(self.x, space=space)
        results = []
        while not results or (heats and explained(f, "variant") == "general"):
            out = kokkos.array(self.expected.shape, dtype=self.dtype, space=space)
            kokkos.parallel_for(self.shape, f, out, x, self.n)
            results.append(to_numpy(out))
            kokkos.jit.wait()
            assert len(results) < 20, "it never got hot"
        return results


@pytest.mark.parametrize("space", COMPUTE_SPACES, ids=lambda space: space.name)
@pytest.mark.parametrize("seed", range(2 if HAS_CUDA else 4))
def test_every_way_to_run_a_kernel_gives_the_same_bits(seed, space):
    kernel = Kernel(seed)
    for fma in ("auto", "off"):
        first, *others = [
            *kernel.run(space, f"fma={fma}", heats=True),
            *kernel.run(space, f"fma={fma}, headers=full", heats=True),
            *kernel.run(space, f"fma={fma}, noop"),
        ]
        for other in others:
            np.testing.assert_array_equal(other, first, err_msg=kernel.source)
    np.testing.assert_array_equal(first, kernel.expected, err_msg=kernel.source, strict=True)
