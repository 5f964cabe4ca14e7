import os

import pytest

import kokkos
from support import HAS_CLANG, INSTALLATION, Sandbox


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """Tests never touch the user's cache. All else is as users have it."""
    kokkos.config.cache_dir = tmp_path_factory.mktemp("cache")
    return kokkos.config.cache_dir


@pytest.fixture
def sandbox(tmp_path):
    """Runs scripts in processes of their own, on an empty cache."""
    made = Sandbox(tmp_path)
    yield made
    # A compiler that a failed test left waiting would keep one of the node's slots.
    made.go()


@pytest.fixture
def warm_sandbox(tmp_path, session_cache):
    """The same, on the session's cache."""
    return Sandbox(tmp_path, CACHE_DIR=session_cache)


@pytest.fixture(scope="module", params=["auto", "full"], ids=["lean", "full"])
def route(request):
    """Runs a test on both kinds of header, as the default of every source that it compiles."""
    kokkos.config.opt = f"advanced, headers={request.param}"
    yield request.param
    kokkos.config.opt = None


@pytest.fixture(params=["clang", "system"][not HAS_CLANG :])
def host_compiler(request):
    """Runs a test under clang, and under the compiler that built Kokkos."""
    kokkos.config.cxx = INSTALLATION["compiler"] if request.param == "system" else None
    yield request.param
    kokkos.config.cxx = None


def pytest_report_header():
    paths = kokkos.libpykokkos._installation()
    return f"Kokkos {paths['kokkos_version']} in {os.path.dirname(paths['kokkos_library'])}"
