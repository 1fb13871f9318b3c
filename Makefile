# Each target sets up what it needs in .venv. Pass project variables through ARGS:
#   make evaluate ARGS="--vars.treebank assets/en_pud-r2.9.conllu"
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: evaluate replicate sweep install assets test lint benchmark

evaluate replicate sweep: install
	$(BIN)/python -m spacy project run $@ . $(ARGS)

install: .venv/installed

assets: install
	$(BIN)/python -m spacy project assets

test: lint
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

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
