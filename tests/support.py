"""What many tests share: the types and spaces to loop over, NumPy as oracle, and real processes."""

import json
import os
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import pytest

import kokkos

ROOT = Path(__file__).parent.parent
INSTALLATION = kokkos.libpykokkos._installation()
HAS_CUDA = kokkos.get_device_available("Cuda")
HAS_CLANG = os.path.exists(INSTALLATION["clang"])
needs_cuda = pytest.mark.skipif(not HAS_CUDA, reason="needs a CUDA build of Kokkos")
needs_clang = pytest.mark.skipif(not HAS_CLANG, reason="needs a build with LLVM")
needs_openmp = pytest.mark.skipif(not kokkos.get_device_available("OpenMP"), reason="needs OpenMP")

DTYPES = [member.dtype.name for member in kokkos.dtypes] + ["bool", "float16"]
ONE_OF_EACH_SIZE = ["uint8", "int16", "float32", "float64", "complex128"]
LAYOUTS = list(kokkos.layouts)
SPACES = [space for space in kokkos.memory_spaces if kokkos.get_memory_space_available(space)]
BACKENDS = [device for device in kokkos.devices if kokkos.get_device_available(device)]
COMPUTE_SPACES = [kokkos.HostSpace, kokkos.CudaSpace][: 1 + HAS_CUDA]


def random_array(rng, shape, dtype):
    values = rng.integers(1, 120, size=shape, dtype=np.uint8)
    if np.dtype(dtype).kind == "c":
        return np.asarray(values + 1j * rng.integers(0, 120, size=shape), dtype)
    return np.asarray(values % 2 if dtype == "bool" else values, dtype)


def to_view(array, **options):
    view = kokkos.array(array.shape, dtype=array.dtype, **options)
    kokkos.deep_copy(view, array)
    return view


def to_numpy(view):
    return np.array(view.create_mirror_view())


def assert_equal(view, expected):
    np.testing.assert_array_equal(to_numpy(view), expected, strict=True)


def explained(function, title):
    """The last line of `explain()` with this title."""
    return re.findall(f"^{title}: (.*)", function.explain(), re.MULTILINE)[-1]


def slowly_set(array, value):
    """Enqueues, on the current stream, a kernel that dawdles and then fills `array`."""
    source = """extern "C" __global__ void slowly_set(double* out, int count, double value) {
        for (long long began = clock64(); clock64() - began < 200000000;) {}
        for (int i = 0; i < count; ++i) out[i] = value;
    }"""
    pytest.importorskip("cupy").RawKernel(source, "slowly_set")(
        (1,), (1,), (array, np.int32(array.size), float(value))
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)


# A compiler that says it has started, and goes on once the test lets it.
HELD = """
echo $$ >> "$HERE/started"
while [ ! -e "$HERE/go" ]; do sleep 0.01; done
exec "$CXX" "$@"
"""


class Sandbox:
    """A folder with a cache. Keywords in capitals set KOKKOS_JIT_* variables; None unsets one."""

    PREAMBLE = "import json, os, sys\nimport kokkos\n"

    def __init__(self, folder, **settings):
        self.folder = folder
        self.cache = folder / "cache"
        self.settings = {"CACHE_DIR": self.cache, **settings}

    def environment(self, env=None, **settings):
        variables = {k: v for k, v in os.environ.items() if not k.startswith("KOKKOS_")}
        variables |= {f"KOKKOS_JIT_{k}": v for k, v in (self.settings | settings).items()}
        return {k: str(v) for k, v in (variables | (env or {})).items() if v is not None}

    def spawn(self, command, env=None, **settings):
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [str(word) for word in command],
            env=self.environment(env, **settings),
            cwd=self.folder,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
        )

    def start(self, script, *arguments, prefix=(), **options):
        script = self.PREAMBLE + textwrap.dedent(script)
        return self.spawn([*prefix, sys.executable, "-c", script, *arguments], **options)

    @staticmethod
    def finish(process, status=0):
        try:
            out, err = process.communicate(timeout=300)
        finally:
            process.kill()
        assert process.returncode == status, f"status {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, status, out, err)

    def run(self, script, *arguments, status=0, **options):
        return self.finish(self.start(script, *arguments, **options), status)

    def quiet(self, script, *arguments, **options):
        """What the script prints. It must succeed with nothing on standard error."""
        result = self.run(script, *arguments, **options)
        assert result.stderr == "", result.stderr
        return result.stdout.strip()

    def stats(self, script, **options):
        """kokkos.jit.stats() once the script's shims are loaded, with its standard error."""
        tail = "\nkokkos.jit.wait()\nprint(json.dumps(kokkos.jit.stats()))"
        result = self.run(textwrap.dedent(script) + tail, **options)
        return json.loads(result.stdout.splitlines()[-1]) | {"stderr": result.stderr}

    def cli(self, *arguments, status=0, **options):
        command = [sys.executable, "-m", "kokkos", *arguments]
        return self.finish(self.spawn(command, **options), status)

    def entries(self):
        return sorted(self.cache.glob("*/*.kjc"))

    def named(self, word):
        """The entries that have `word` in their name."""
        listed = json.loads(self.cli("cache", "list", "--json").stdout)
        return [Path(entry["path"]) for entry in listed if word in entry.get("name", "")]

    def program(self, name, body):
        """A shell script that can stand in for a compiler. $CXX is the real one."""
        path = self.folder / name
        lines = f"#!/bin/sh\nCXX='{INSTALLATION['compiler']}'\nHERE='{self.folder}'\n"
        path.write_text(lines + textwrap.dedent(body) + "\n")
        path.chmod(0o755)
        return path

    def started(self):
        """The pid of the first HELD compiler, once there is one."""
        pids = self.folder / "started"
        wait_until(lambda: pids.exists() and pids.read_text())
        return int(pids.read_text().split()[0])

    def go(self):
        (self.folder / "go").touch()

    def library(self, source, *flags):
        """Builds a shared library from tests/native."""
        path = self.folder / f"lib{Path(source).stem}.so"
        command = [INSTALLATION["compiler"], "-std=c++20", "-shared", "-fPIC", "-o", path]
        subprocess.run([*command, ROOT / "tests/native" / source, *flags], check=True)
        return path
