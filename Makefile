PYTHON ?= python3
BIN := .venv/bin
# The tests start many processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint bench docs

run: .venv/.has-
	$(BIN)/mltui

test: lint
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: .venv/.has-bench
	$(BIN)/python -m benchmarks $(ONLY)

docs: .venv/.has-
	$(BIN)/python -m tests.algorithms_page > docs/algorithms.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
