"""A 3-D acoustic wave on any number of ranks: `mpiexec -n 4 python acoustic_wave.py`."""

import sys

import matplotlib.image
import numpy as np
from mpi4py import MPI

import kokkos

SIDE, STEPS = 64, 70
SOURCE = """
KOKKOS_FUNCTION void advance(int64_t i, int64_t j, int64_t k, auto next, auto now, auto speed) {
  const float around = now(i - 1, j, k) + now(i + 1, j, k) + now(i, j - 1, k) + now(i, j + 1, k) +
                       now(i, j, k - 1) + now(i, j, k + 1);
  next(i, j, k) = 2 * now(i, j, k) - next(i, j, k) + speed(i, j, k) * (around - 6 * now(i, j, k));
}
"""


def simulate(cart: MPI.Cartcomm) -> np.ndarray:
    """Give the whole field: this rank's block, and zeros elsewhere."""
    sizes, _, place = cart.Get_topo()
    block = [range(SIDE * c // n, SIDE * (c + 1) // n) for c, n in zip(place, sizes, strict=True)]
    x, y, z = np.ix_(*block)
    shape, inner = [len(part) + 2 for part in block], (slice(1, -1),) * 3
    speed, *fields = (
        kokkos.array(shape, dtype="float32", space=kokkos.DefaultMemorySpace) for _ in range(3)
    )
    speed[inner] = np.where(x > 0.6 * SIDE, 0.25, 0.1)
    pulse = np.exp(-((x - SIDE / 3) ** 2 + (y - SIDE / 2) ** 2 + (z - SIDE / 2) ** 2) / 8)
    fields[0][inner] = fields[1][inner] = pulse

    advance = kokkos.compile(SOURCE).advance
    cells = tuple(range(1, extent - 1) for extent in shape)
    kokkos.prepare(kokkos.parallel_for, cells, advance, *fields, speed)
    kokkos.mpi.share_cache(cart)
    halos = [kokkos.mpi.HaloExchange(cart, field) for field in fields]
    for step in range(STEPS):
        halos[step % 2].run()
        kokkos.parallel_for(cells, advance, fields[1 - step % 2], fields[step % 2], speed)

    whole = np.zeros((SIDE,) * 3, "float32")
    whole[x, y, z] = fields[STEPS % 2][inner].create_mirror()
    return whole


if __name__ == "__main__":
    world = MPI.COMM_WORLD
    kokkos.mpi.share_cache(world)
    field = world.reduce(simulate(world.Create_cart(MPI.Compute_dims(world.size, 3))))
    if world.rank == 0:
        name = sys.argv[1] if sys.argv[1:] else "wave"
        np.save(f"{name}.npy", field)
        plane = np.kron(field[:, :, SIDE // 2], np.ones((6, 6)))
        limit = np.abs(plane).max()
        matplotlib.image.imsave(f"{name}.png", plane, cmap="RdBu", vmin=-limit, vmax=limit)
