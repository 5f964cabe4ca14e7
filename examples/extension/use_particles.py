"""Views go to C++ and come back, sharing their memory."""

import particles

import kokkos

cloud = particles.Particles(1000)
velocity = kokkos.array([1000, 3], space=kokkos.DefaultMemorySpace)
velocity[:, 0] = 2.0
cloud.drift(velocity, 0.25)
print(cloud.position.label, list(cloud.position.create_mirror_view()[0]))
