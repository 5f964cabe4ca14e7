"""An acoustic wave of order 8 on 256^3 points, beside Devito's `advanced` operator."""

import os
import time

import numpy as np

import kokkos
from harness import HERE, peer_module, private_cache, report

SIDE, HALO, STEPS = 256, 4, 30
RNG = np.random.default_rng(0)
START = RNG.random((SIDE,) * 3, "float32")
SPEED = 0.05 + 0.05 * RNG.random((SIDE,) * 3, "float32")
INSIDE = (slice(HALO, -HALO),) * 3


def with_kokkos() -> tuple[float, np.ndarray]:
    # Devito's default flags are fast-math ones too.
    lib = kokkos.load(HERE / "peers/bodies.hpp", opt={"fast-math": True})
    speed, *fields = (kokkos.array(SIDE + 2 * HALO, rank=3, dtype="float32") for _ in range(4))
    speed[INSIDE] = SPEED
    inside = (range(HALO, HALO + SIDE),) * 3
    times = []
    for _ in range(4):
        fields[0][INSIDE] = fields[2][INSIDE] = START
        began = time.perf_counter()
        for step in range(STEPS):
            after, now, before = (fields[(step + shift) % 3] for shift in (1, 0, 2))
            kokkos.parallel_for(inside, lib.acoustic, after, now, before, speed)
        times.append(time.perf_counter() - began)
        kokkos.jit.wait()
    return min(times), np.asarray(after[INSIDE])


def with_devito() -> tuple[float, np.ndarray] | None:
    os.environ |= {"DEVITO_LANGUAGE": "openmp", "DEVITO_LOGGING": "ERROR"}
    devito = peer_module("devito")
    if devito is None:
        return None
    grid = devito.Grid(shape=(SIDE,) * 3, extent=(SIDE - 1,) * 3)
    u = devito.TimeFunction(name="u", grid=grid, time_order=2, space_order=8)
    speed = devito.Function(name="speed", grid=grid)
    speed.data[...] = SPEED
    update = devito.Eq(u.forward, 2 * u - u.backward + speed * u.laplace)
    operator = devito.Operator(update, subs=grid.spacing_map, opt="advanced")
    times = []
    for _ in range(4):
        u.data[0] = u.data[2] = START
        began = time.perf_counter()
        operator.apply(time_m=0, time_M=STEPS - 1)
        times.append(time.perf_counter() - began)
    return min(times), np.array(u.data[STEPS % 3])


def main() -> None:
    seconds, field = with_kokkos()
    rows: list[list[object]] = [["kokkos-jit", 1e3 * seconds / STEPS, None]]
    if theirs := with_devito():
        difference = float(np.linalg.norm(theirs[1] - field) / np.linalg.norm(field))
        rows.append(["Devito", 1e3 * theirs[0] / STEPS, difference])
    report("wave", "Acoustic wave", ["", "one step, ms", "relative difference"], rows)


if __name__ == "__main__":
    with private_cache():
        main()
