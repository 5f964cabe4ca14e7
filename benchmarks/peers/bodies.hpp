// The loop bodies that both kokkos-jit and the ahead-of-time module run.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

KOKKOS_INLINE_FUNCTION void triad(int64_t i, const auto& a, const auto& b, const auto& c,
                                  double s) {
  a(i) = b(i) + s * c(i);
}

KOKKOS_INLINE_FUNCTION void dot(int64_t i, double& sum, const auto& x, const auto& y) {
  sum += x(i) * y(i);
}

KOKKOS_INLINE_FUNCTION void spmv(int64_t row, const auto& starts, const auto& columns,
                                 const auto& values, const auto& x, const auto& y) {
  double sum = 0;
  for (int k = starts(row); k < starts(row + 1); ++k) sum += values(k) * x(columns(k));
  y(row) = sum;
}

KOKKOS_INLINE_FUNCTION void stencil7(int64_t i, int64_t j, int64_t k, const auto& u,
                                     const auto& out) {
  out(i, j, k) = 0.4F * u(i, j, k) + 0.1F * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) +
                                             u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1));
}

// The Laplacian of order 8, on a unit grid.
KOKKOS_INLINE_FUNCTION float laplacian(int64_t i, int64_t j, int64_t k, const auto& u) {
  const auto ring = [&](int d) {
    return u(i - d, j, k) + u(i + d, j, k) + u(i, j - d, k) + u(i, j + d, k) + u(i, j, k - d) +
           u(i, j, k + d);
  };
  return -3 * 205.F / 72 * u(i, j, k) + 8.F / 5 * ring(1) - 1.F / 5 * ring(2) +
         8.F / 315 * ring(3) - 1.F / 560 * ring(4);
}

KOKKOS_INLINE_FUNCTION void stencil25(int64_t i, int64_t j, int64_t k, const auto& u,
                                      const auto& out) {
  out(i, j, k) = laplacian(i, j, k, u);
}

KOKKOS_INLINE_FUNCTION void acoustic(int64_t i, int64_t j, int64_t k, const auto& next,
                                     const auto& now, const auto& before, const auto& speed) {
  next(i, j, k) = 2 * now(i, j, k) - before(i, j, k) + speed(i, j, k) * laplacian(i, j, k, now);
}

KOKKOS_INLINE_FUNCTION void products(int64_t n, const auto& a, const auto& b, const auto& c) {
  for (int i = 0; i < c.extent_int(1); ++i) {
    for (int j = 0; j < c.extent_int(2); ++j) {
      double sum = 0;
      for (int k = 0; k < a.extent_int(2); ++k) sum += a(n, i, k) * b(n, k, j);
      c(n, i, j) = sum;
    }
  }
}

KOKKOS_INLINE_FUNCTION void particles(int64_t n, int64_t d, const auto& x, const auto& v,
                                      const auto& force, double dt) {
  v(n, d) += dt * force(n, d);
  x(n, d) += dt * v(n, d);
}

// One direction of a spectral element's derivative.
KOKKOS_INLINE_FUNCTION void contraction(int64_t e, int64_t f, int64_t i, int64_t j, int64_t k,
                                        const auto& d, const auto& u, const auto& out) {
  double sum = 0;
  for (int l = 0; l < d.extent_int(1); ++l) sum += d(i, l) * u(e, f, l, j, k);
  out(e, f, i, j, k) = sum;
}

KOKKOS_INLINE_FUNCTION void jacobi(int64_t i, int64_t j, const auto& u, const auto& out) {
  out(i, j) = 0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
}

KOKKOS_INLINE_FUNCTION void convolution(int64_t i, int64_t j, const auto& image, const auto& filter,
                                        const auto& out) {
  float sum = 0;
  for (int a = 0; a < filter.extent_int(0); ++a) {
    for (int b = 0; b < filter.extent_int(1); ++b) sum += filter(a, b) * image(i + a, j + b);
  }
  out(i, j) = sum;
}

KOKKOS_INLINE_FUNCTION void horner(int64_t i, const auto& weights, const auto& x, const auto& y,
                                   int degree) {
  double sum = weights(degree);
  for (int k = degree - 1; k >= 0; --k) sum = sum * x(i) + weights(k);
  y(i) = sum;
}

KOKKOS_INLINE_FUNCTION void norm(int64_t i, int64_t j, int64_t k, double& sum, const auto& u) {
  sum += u(i, j, k) * u(i, j, k);
}

KOKKOS_INLINE_FUNCTION void nearest(int64_t n, const auto& points, const auto& centres,
                                    const auto& owner) {
  float least = 1e30F;
  int best = 0;
  for (int c = 0; c < centres.extent_int(0); ++c) {
    float distance = 0;
    for (int d = 0; d < points.extent_int(1); ++d)
      distance += (points(n, d) - centres(c, d)) * (points(n, d) - centres(c, d));
    best = distance < least ? c : best;
    least = distance < least ? distance : least;
  }
  owner(n) = best;
}

KOKKOS_INLINE_FUNCTION void axpy(int64_t i, double a, const auto& x, const auto& y) {
  y(i) += a * x(i);
}

KOKKOS_INLINE_FUNCTION void matvec(int64_t i, const auto& a, const auto& x, const auto& y) {
  double sum = 0;
  for (int j = 0; j < a.extent_int(1); ++j) sum += a(i, j) * x(j);
  y(i) = sum;
}

KOKKOS_INLINE_FUNCTION void symmetrize(int64_t i, int64_t j, const auto& a, const auto& out) {
  out(i, j) = 0.5 * (a(i, j) + a(j, i));
}

KOKKOS_INLINE_FUNCTION void histogram(int64_t i, const auto& x, const auto& counts) {
  const auto bin = static_cast<int>((x(i) - 0.5) * counts.extent_int(0));
  Kokkos::atomic_add(&counts(bin), 1);
}

// Streaming and relaxation of a D2Q9 lattice, with equal weights.
KOKKOS_INLINE_FUNCTION void lattice(int64_t i, int64_t j, const auto& f, const auto& out) {
  double arrived[9];
  double density = 0;
  for (int q = 0; q < 9; ++q) density += arrived[q] = f(i + (q / 3) - 1, j + (q % 3) - 1, q);
  for (int q = 0; q < 9; ++q) out(i, j, q) = 0.4 * arrived[q] + 0.6 / 9 * density;
}

KOKKOS_INLINE_FUNCTION void gravity(int64_t i, const auto& x, const auto& potential) {
  float sum = 0;
  for (int j = 0; j < x.extent_int(0); ++j) {
    float square = 0.01F;
    for (int d = 0; d < x.extent_int(1); ++d) square += (x(i, d) - x(j, d)) * (x(i, d) - x(j, d));
    sum += 1 / sqrtf(square);
  }
  potential(i) = sum;
}

KOKKOS_INLINE_FUNCTION void arrhenius(int64_t i, const auto& heat, const auto& rate) {
  rate(i) = exp(-2 / heat(i)) * log(1 + heat(i));
}

KOKKOS_INLINE_FUNCTION void restriction(int64_t i, int64_t j, int64_t k, const auto& fine,
                                        const auto& coarse) {
  double sum = 0;
  for (int c = 0; c < 8; ++c) sum += fine(2 * i + c / 4, 2 * j + c / 2 % 2, 2 * k + c % 2);
  coarse(i, j, k) = sum / 8;
}
