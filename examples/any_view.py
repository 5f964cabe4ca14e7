"""A View type that nobody built ahead of time: first on an empty cache, then on a warm one."""

import os
import subprocess
import sys
import tempfile
import time

import kokkos


def request_a_view() -> None:
    kokkos.initialize()
    began = time.perf_counter()
    view = kokkos.array(
        [2] * 7,
        rank=7,
        dtype=kokkos.double,
        layout=kokkos.LayoutLeft,
        space=kokkos.DefaultMemorySpace,
    )
    returned = time.perf_counter()
    kokkos.jit.wait()
    loaded = time.perf_counter()
    kokkos.deep_copy(view, 1.0)

    stats = kokkos.jit.stats()
    print(f"  {type(view).__name__} in {1e3 * (returned - began):.2f} ms")
    print(f"  its shim loaded after {1e3 * (loaded - began):.1f} ms", end="")
    print(f" (compiled: {stats['compiled']}, cache hits: {stats['cache_hits']})")


if __name__ == "__main__":
    if sys.argv[1:] == ["--once"]:
        request_a_view()
    else:
        with tempfile.TemporaryDirectory() as cache:
            for title in ("An empty cache:", "A second process:"):
                print(title, flush=True)
                variables = os.environ | {"KOKKOS_JIT_CACHE_DIR": cache}
                subprocess.run([sys.executable, __file__, "--once"], env=variables, check=True)
