import os

import pytest

import kokkos
from support import Sandbox


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """Tests never touch the user's cache, and compile only what they wait for."""
    kokkos.config.cache_dir = tmp_path_factory.mktemp("cache")
    kokkos.config.mode = "lazy"
    return kokkos.config.cache_dir


@pytest.fixture
def sandbox(tmp_path):
    """Runs scripts in processes of their own, on an empty cache."""
    return Sandbox(tmp_path)


@pytest.fixture
def warm_sandbox(tmp_path, session_cache):
    """The same, on the session's cache."""
    return Sandbox(tmp_path, CACHE_DIR=session_cache, MODE="lazy")


@pytest.fixture
def background():
    """Shims of new View types are compiled, as they are by default."""
    kokkos.config.mode = "background"
    yield
    kokkos.config.mode = "lazy"


def pytest_report_header():
    paths = kokkos.libpykokkos._installation()
    return f"Kokkos {paths['kokkos_version']} in {os.path.dirname(paths['kokkos_library'])}"
