"""KOKKOS_JIT_* variables, kokkos.config and `kokkos-jit info`."""

import json

import pytest

import kokkos
from support import ROOT


def settings(sandbox, **variables):
    return json.loads(sandbox.cli("info", "--json", **variables).stdout)["settings"]


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("MODE", "\ufeff Never\r\n", "never"),
        ("MODE", "", "background"),
        ("CACHE_SIZE", "1.5 GiB", str(3 * 2**29)),
        ("CACHE_SIZE", "500m", str(500 * 2**20)),
        ("CACHE_PATH", "/a b::/c\r", "/a b:/c"),
        ("CACHE_DIR", "~/my cache", "/home/someone/my cache"),
        ("ARCH", "SM_90, x86-64-v3", "sm_90,x86-64-v3"),
    ],
)
def test_values_as_people_type_them(sandbox, name, typed, meant):
    rows = settings(sandbox, env={"HOME": "/home/someone"}, **{name: typed})
    assert rows[f"KOKKOS_JIT_{name}"]["value"] == meant


@pytest.mark.parametrize(
    ("name", "value", "accepts"),
    [
        ("MODE", "eager", "background, lazy or never"),
        ("JOBS", "0", "from 1"),
        ("TIMEOUT", "nan", "seconds"),
        ("CACHE_SIZE", "5X", "5G"),
        ("FLAGS", "-I'a", "quotes"),
        ("ARCH", "a;b", "sm_90"),
        ("OPT", "quick", "advanced"),
    ],
)
def test_a_bad_value_names_the_variable_and_what_it_accepts(sandbox, name, value, accepts):
    errors = sandbox.run("kokkos.array([2])", status=1, **{name: value}).stderr
    assert "ValueError" in errors
    assert f"KOKKOS_JIT_{name}" in errors
    assert accepts in errors


def test_a_misspelt_name_suggests_the_right_one(sandbox):
    errors = sandbox.run("kokkos.array([2])", CACHEDIR="x").stderr
    assert "KOKKOS_JIT_CACHEDIR is not a setting; did you mean KOKKOS_JIT_CACHE_DIR?" in errors
    with pytest.raises(ValueError, match="did you mean KOKKOS_JIT_TIMEOUT"):
        kokkos.config.timout = 3


def test_config_changes_and_restores():
    kokkos.config["Timeout"] = 5
    with pytest.raises(ValueError, match="seconds"):
        kokkos.config.timeout = -1
    assert kokkos.config.timeout == "5"
    kokkos.config.timeout = None
    assert kokkos.config.timeout == "300"


def test_config_opt_takes_what_opt_takes():
    kokkos.config.opt = ("advanced", {"par-tile": (32, 4)})
    text, kokkos.config.opt = kokkos.config.opt, None
    assert text == "advanced,par-tile=32+4"


def test_info_shows_each_value_and_its_origin(sandbox):
    lines = sandbox.cli("info", JOBS=3).stdout.splitlines()
    assert ["KOKKOS_JIT_JOBS", "3", "(environment)"] in map(str.split, lines)
    assert ["KOKKOS_JIT_TIMEOUT", "300", "(default)"] in map(str.split, lines)


def test_the_manuals_table_is_the_settings_table(sandbox):
    assert sandbox.cli("info", "--markdown").stdout in (ROOT / "docs/settings.md").read_text()
