PYTHON ?= python3
BIN := .venv/bin

.PHONY: reproduce install lock test test-elsewhere test-system lint docs tables bench results

# Every target installs the versions in the lock, which made results/. With PINNED=0, a new .venv
# gets the newest that pyproject.toml allows. The two variables also bind the tools that build a
# package: the first in older releases of pip, and the second in newer ones.
LOCK := requirements.lock
CONSTRAINTS := $(if $(filter 0,$(PINNED)),,PIP_CONSTRAINT=$(LOCK) PIP_BUILD_CONSTRAINT=$(LOCK))
INSTALL := $(CONSTRAINTS) $(BIN)/python -m pip install -q

reproduce: install
	$(BIN)/rogeo run configs/table2.yaml --source bundled --out runs/table2

install: .venv/installed

# Renews the lock, with the newest versions that every supported Python can share. If a numerical
# library changes, renew results/ too.
lock: | $(BIN)/python
	$(INSTALL) uv
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --group tools --upgrade --universal \
		--python-version 3.11 --fork-strategy fewest --no-annotate \
		--custom-compile-command "make lock" -o $(LOCK)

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

# Rewrites results/ from runs in runs/. Another paper's folds need its files in ROGEO_RAW_FILES.
results: install $(TABLES)
	for name in table2 sizes readings network choosers noise baselines; do \
		$(BIN)/rogeo run $$name --source bundled --out runs/$$name > /dev/null || exit; \
	done
	$(BIN)/python -m benchmarks.choosers_elsewhere runs/choosers-elsewhere > /dev/null
	$(BIN)/python scripts/repeat_run.py table2 1 runs/table2-seed1 OGE ROGE
	$(BIN)/python scripts/repeat_run.py table2 2 runs/table2-seed2 OGE ROGE
	$(BIN)/python scripts/repeat_run.py readings 1 runs/readings-seed1
	$(BIN)/python scripts/widen_lambda.py runs/wide-lambda
	$(BIN)/python scripts/smooth_boundary_nodes.py runs/smooth-boundary
	$(BIN)/python scripts/learn_rows.py runs/learnt-rows.csv
ifdef ROGEO_RAW_FILES
	$(BIN)/python scripts/build_published_tables.py "$(ROGEO_RAW_FILES)" tables
	ROGEO_TABLES=tables $(BIN)/python -m benchmarks.published_folds runs/published > /dev/null
endif
	$(BIN)/python scripts/publish_results.py runs

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml $(LOCK) | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/installed-%: pyproject.toml $(LOCK) | $(BIN)/python
	$(INSTALL) -e ".[dask,$*]"
	touch $@ .venv/installed
