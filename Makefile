PYTHON ?= python3
BIN := .venv/bin
TREEGRAFT := $(BIN)/treegraft
# The public corpora, for the starter model, benchmarks and real-data tests.
export TREEGRAFT_DATA ?= $(abspath ../shared/data)

BENCHMARKS ?= $(basename $(notdir $(wildcard benchmarks/*.py)))

.PHONY: install dev run serve test acceptance lint format protos bench
.DEFAULT_GOAL := run

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ .venv/installed

# For the tests that train models. This version of torch is the one that they were run with.
.venv/installed-extras: pyproject.toml | dev
	$(BIN)/python -m pip install --quiet --editable ".[judge,stanza]" torch==2.13.0
	@touch $@

install: .venv/installed
dev: .venv/installed-dev

.tools/lint: | dev
	$(BIN)/python scripts/tools.py $@ buf

run: install
	@PATH="$(abspath $(BIN)):$$PATH" sh examples/run.sh

serve: install
	$(TREEGRAFT) serve

test: dev
	$(BIN)/pytest -m "not acceptance" --ignore tests/acceptance

acceptance: .venv/installed-extras
	$(BIN)/pytest -m acceptance

lint: dev .tools/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python scripts/protos.py --check .tools/lint/bin/buf

format: dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

protos: dev
	$(BIN)/python scripts/protos.py

bench: dev
	@for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python -m benchmarks.$$name || exit; done

include services/generator/starter.mk services/parser/splits.mk
