PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
READY = $(VENV)/.ready

.PHONY: demo test lint types validate benchmark docs clean

demo: $(READY)
	$(BIN)/qsdb demo

test: $(READY)
	$(BIN)/pytest -q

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

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
