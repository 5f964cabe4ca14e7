"""Heat spreading from two blocks in three dimensions. It saves a section as heat.png."""

from pathlib import Path

import matplotlib.image
import numpy as np

import kokkos

SIDE = 128

heat = kokkos.load(Path(__file__).with_name("heat.hpp")).heat
now, after = (kokkos.array(SIDE, rank=3, space=kokkos.DefaultMemorySpace) for _ in range(2))
now[40:56, 40:88, 56:72] = 1.0
now[76:92, 56:72, 56:72] = 2.0
before = now.sum()

for _ in range(100):
    kokkos.parallel_for((range(1, SIDE - 1),) * 3, heat.diffuse, after, now, 0.15)
    now, after = after, now

section = np.asarray(now[:, :, SIDE // 2].create_mirror())
matplotlib.image.imsave("heat.png", np.kron(section, np.ones((3, 3))), cmap="inferno")
print(f"heat kept: {now.sum() / before:.6f}")
