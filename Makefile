# `Kokkos_ROOT=/path make ...` builds against your own Kokkos.
PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: setup demo test lint format sanitize bench

setup:
	scripts/system-packages
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet "pip>=25.1"
	.venv/bin/pip install --quiet --group dev
	.venv/bin/pip install --no-build-isolation -C build-dir=build/package -C cmake.define.KOKKOS_JIT_TESTS=ON .

demo: setup
	.venv/bin/python examples/any_view.py

test: setup lint
	build/package/tests/cpp/layer_tests --gtest_brief=1
	.venv/bin/python -m pytest -q
	scripts/sanitize address tests/test_views.py tests/test_exchange.py tests/test_copy.py -k "not large and not billion"
	scripts/sanitize thread tests/test_lifecycle.py tests/test_jit.py -k "threads or fork or ctrl_c or first"

lint: setup
	scripts/lint

format: setup
	scripts/lint --fix

bench: setup
	.venv/bin/python benchmarks/run_all.py

sanitize: setup
	scripts/sanitize address
	scripts/sanitize thread tests/test_jit.py tests/test_lifecycle.py tests/test_cluster.py
