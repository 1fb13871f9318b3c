# Each target sets up what it needs in .venv. Pass project variables through ARGS:
#   make evaluate ARGS="--vars.treebank assets/en_pud-r2.9.conllu"
PYTHON ?= python3
BIN := .venv/bin
LOWEST ?= .venv/lowest
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST = pytest --numprocesses 2 --dist loadfile $(ARGS)

# The tests run in two processes, whose threads would only get in each other's way.
test lowest: export OMP_NUM_THREADS = 1

.PHONY: evaluate replicate sweep install assets test lint lowest benchmark

evaluate replicate sweep: install
	$(BIN)/python -m spacy project run $@ . $(ARGS)

install: .venv/installed

assets: install
	$(BIN)/python -m spacy project assets

test: lint
	$(BIN)/python -m $(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# The tests again, in a second environment that has the lowest versions that setup.cfg allows.
lowest: $(LOWEST)/installed
	$(LOWEST)/bin/python -m $(PYTEST)

benchmark: install
	$(BIN)/python benchmarks/speed.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,ray]"
	touch $@ .venv/installed

$(LOWEST)/installed: setup.cfg constraints-lowest.txt
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --constraint constraints-lowest.txt --editable ".[dev,ray]"
	touch $@
