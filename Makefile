PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs servers

demo: .venv/installed
	$(BIN)/takesmith render examples/scene.csv --out out/demo

test: .venv/installed-dev servers lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python docs/commands.py > docs/commands.md

servers:
	sh tests/install-servers.sh

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[gpu,dev]'
	touch $@ .venv/installed
