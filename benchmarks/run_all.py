"""Runs every benchmark in a process of its own, then draws the charts of docs/performance.md."""

import shutil
import subprocess
import sys

import charts
from harness import HERE, peer_module

SCRIPTS = [
    "shims",
    "calls",
    "operations",
    "copies",
    "launches",
    "kernels",
    "acoustic",
    "cluster",
    "commands",
    "scaling",
]

if __name__ == "__main__":
    for name in SCRIPTS:
        subprocess.run([sys.executable, HERE / f"{name}.py"], check=True)
    if peer_module("mpi4py") and shutil.which("mpiexec"):
        subprocess.run(["mpiexec", "-n", "2", sys.executable, HERE / "messages.py"], check=True)
    charts.draw()
