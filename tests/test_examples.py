"""The examples, and the Python in the manual."""

import re
import sys

import pytest

from support import HAS_CLANG, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_example(sandbox, name):
    result = sandbox.finish(sandbox.spawn([sys.executable, ROOT / "examples" / name], MODE=None))
    assert "kokkos-jit" not in result.stderr
    return result.stdout


def test_any_view(sandbox):
    counts = re.findall(r"compiled: (\d), cache hits: (\d)", run_example(sandbox, "any_view.py"))
    assert counts == [("1", "0"), ("0", "1")]


def test_conjugate_gradient(warm_sandbox):
    assert run_example(warm_sandbox, "conjugate_gradient.py").endswith("the peak is 0.07367\n")


def test_heat_equation(warm_sandbox):
    assert run_example(warm_sandbox, "heat_equation.py") == "heat kept: 1.000000\n"
    assert (warm_sandbox.folder / "heat.png").read_bytes().startswith(b"\x89PNG")


def test_at_the_prompt(warm_sandbox):
    prompt = warm_sandbox.spawn([sys.executable, "-i", "-q"])
    prompt.stdin.write("import kokkos\nkokkos.compile('int f(int n) { return 2 * n; }').f(21)\n")
    assert warm_sandbox.finish(prompt).stdout == "42\n"


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text()], ids=lambda p: p.name
)
def test_the_manuals_python_runs(warm_sandbox, page):
    if page.name == "mpi.md":
        pytest.importorskip("mpi4py")
    if not HAS_CLANG and page.name == "kernels.md":
        pytest.skip("keyword arguments need clang")
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    assert "kokkos-jit" not in warm_sandbox.run("\n".join(blocks)).stderr
