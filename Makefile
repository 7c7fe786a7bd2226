PYTHON ?= python3
BIN := .venv/bin

.PHONY: reproduce install pinned test test-elsewhere test-system lint docs tables bench results

# PINNED=1 first installs the versions of the libraries that made results/.
reproduce: $(if $(filter 1,$(PINNED)),pinned,install)
	$(BIN)/rogeo run configs/table2.yaml --source bundled --out runs/table2

install: .venv/installed

pinned: | $(BIN)/python
	$(BIN)/python -m pip install -q -e . -c results/versions.txt
	touch .venv/installed

# Each test process has one BLAS thread; tests of threading ask for more.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q

test: .venv/installed-dev
	$(PYTEST) -m "not system" -n 2 --dist loadfile

# The same tests on the arithmetic of an older processor, to catch one that passes by luck. A machine
# that sets OPENBLAS_CORETYPE has its reasons, so that setting stays.
OPENBLAS_CORETYPE ?= Haswell
test-elsewhere: .venv/installed-dev
	NPY_DISABLE_CPU_FEATURES=X86_V3 NUMBA_CPU_NAME=generic OPENBLAS_CORETYPE=$(OPENBLAS_CORETYPE) \
		$(MAKE) test

# These mostly wait for other processes, so three keep two cores busy.
test-system: .venv/installed-dev .venv/installed-docs
	$(PYTEST) -m system -n 3 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Builds site/index.html. Any warning fails the build, and a broken link is one.
docs: .venv/installed-docs
	$(BIN)/python docs/reference.py
	rm -rf site
	$(BIN)/sphinx-build -q -W -c docs . site
	cp site/README.html site/index.html

# Builds the tables of the next two targets in tables/, unless ROGEO_TABLES names another folder.
TABLES := $(if $(ROGEO_TABLES),,tables/.built)
tables: tables/.built

tables/.built: scripts/build_tables.py scripts/tables.sha256 | .venv/installed
	$(BIN)/python scripts/build_tables.py tables
	touch $@

# Rewrites the figures in docs/benchmarks.md. ONLY="search scale" runs some of them.
bench: .venv/installed-bench $(TABLES)
	$(BIN)/python -m benchmarks $(ONLY)

# Rewrites results/ from runs in runs/.
results: install $(TABLES)
	for name in table2 table2-seed1 sizes readings choosers noise baselines; do \
		$(BIN)/rogeo run $$name --source bundled --out runs/$$name > /dev/null || exit; \
	done
	$(BIN)/python -m benchmarks.choosers_elsewhere runs/choosers-elsewhere > /dev/null
	$(BIN)/python scripts/repeat_readings.py runs/readings-seed1
	$(BIN)/python scripts/widen_lambda.py runs/wide-lambda
	$(BIN)/python scripts/publish_results.py runs

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dask,$*]"
	touch $@ .venv/installed
