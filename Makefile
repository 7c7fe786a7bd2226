PYTHON ?= python3
BIN := .venv/bin

.PHONY: reproduce install test test-system lint bench results

reproduce: install
	$(BIN)/rogeo run configs/table2.yaml --source bundled --out runs/table2

install: .venv/installed

# Each test process has one BLAS thread; tests of threading ask for more.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q

test: .venv/installed-dev
	$(PYTEST) -m "not system" -n 2 --dist loadfile

# These mostly wait for other processes, so three keep two cores busy.
test-system: .venv/installed-dev
	$(PYTEST) -m system -n 3 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rewrites the figures in docs/benchmarks.md. ONLY="search scale" runs some of them.
bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(ONLY)

# Rewrites results/ from runs in runs/. It needs ROGEO_TABLES.
results: install
	for name in table2 nodes choosers noise baselines; do \
		$(BIN)/rogeo run $$name --source bundled --out runs/$$name > /dev/null || exit; \
	done
	$(BIN)/python -m benchmarks.confirm runs/confirm > /dev/null
	$(BIN)/python scripts/publish_results.py runs
	$(BIN)/python scripts/draw_boundaries.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dask,$*]"
	touch $@ .venv/installed
