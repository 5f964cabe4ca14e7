"""Poisson's equation on a square by conjugate gradients, on the GPU if there is one."""

import kokkos

lib = kokkos.compile("""
    /// Sets q = A p for the five-point Laplacian, and gives p . q.
    KOKKOS_FUNCTION void apply(int64_t i, int64_t j, double& dot, auto p, auto q) {
      q(i, j) = 4 * p(i, j) - p(i - 1, j) - p(i + 1, j) - p(i, j - 1) - p(i, j + 1);
      dot += p(i, j) * q(i, j);
    }

    /// Takes the step, and gives the square of the new residual.
    KOKKOS_FUNCTION void step(int64_t i, int64_t j, double& norm, double alpha, auto p, auto q,
                              auto x, auto r) {
      x(i, j) += alpha * p(i, j);
      r(i, j) -= alpha * q(i, j);
      norm += r(i, j) * r(i, j);
    }

    KOKKOS_FUNCTION void turn(int64_t i, int64_t j, double beta, auto r, auto p) {
      p(i, j) = r(i, j) + beta * p(i, j);
    }
""")


def solve(side: int) -> tuple[kokkos.View, int]:
    """Give u with -laplace(u) = 1 inside and 0 on the edge, and the number of iterations."""
    x, r, p, q = (kokkos.array(side + 1, rank=2, space=kokkos.DefaultMemorySpace) for _ in range(4))
    inside = (range(1, side),) * 2
    r[1:-1, 1:-1] = p[1:-1, 1:-1] = 1 / side**2
    norm = start = (side - 1) ** 2 / side**4
    iterations = 0
    while norm > 1e-20 * start:
        alpha = norm / kokkos.parallel_reduce(inside, lib.apply, p, q)
        before, norm = norm, kokkos.parallel_reduce(inside, lib.step, alpha, p, q, x, r)
        kokkos.parallel_for(inside, lib.turn, norm / before, r, p)
        iterations += 1
    return x, iterations


if __name__ == "__main__":
    u, iterations = solve(256)
    print(f"{iterations} iterations; the peak is {u.max():.5f}")
