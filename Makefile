PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/pip install --quiet --editable
READY = $(VENV)/.ready

.PHONY: demo test test-browser lint types validate benchmark docs clean

demo: $(VENV)/.demo
	$(BIN)/qsdb demo

test: $(VENV)/.test
	$(BIN)/pytest -q

# The explorer in a real browser: the chromium on PATH.
test-browser: $(READY)
	$(BIN)/pytest -q tests/browser

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy does not follow setuptools' package-dir mapping, so it reads a copy laid out as it is installed.
types: $(READY)
	rm -rf build/typed && mkdir -p build/typed
	cp -R qsdb build/typed/ && cp -R ingest sql build/typed/qsdb/
	$(BIN)/mypy build/typed/qsdb

# These two read the large data sets from QSDB_DATA: see docs/contributing.md.
validate: $(READY)
	$(BIN)/pytest -q -s validation

benchmark: $(READY)
	$(BIN)/python -m benchmarks

docs: $(READY)
	$(BIN)/python docs/generate.py

clean:
	rm -rf build dist *.egg-info .*_cache

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

# OpenMM has no wheel for an old glibc, such as RHEL 8's.
$(VENV)/.test: pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[model,test]' || { echo "Without OpenMM, the tests of qsdb model are skipped."; $(INSTALL) '.[test]'; }
	touch $@

$(READY): pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ $(VENV)/.demo $(VENV)/.test
