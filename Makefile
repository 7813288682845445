PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test checks pytest lint quiet-lint docs servers

demo: .venv/installed
	$(BIN)/takesmith render examples/scene.csv --out out/demo

test:
	@$(MAKE) --no-print-directory --jobs 2 .venv/installed-dev servers
	@$(MAKE) --no-print-directory --jobs 2 --keep-going checks

checks: pytest quiet-lint

pytest: .venv/installed-dev servers
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# It takes the time that the tests spend waiting, and prints its report in one piece.
quiet-lint: .venv/installed-dev
	@report=$$(nice $(MAKE) lint 2>&1) || { printf '\n%s\n' "$$report"; exit 1; }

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

# Most of these packages' modules are never imported, and the tests compile the rest as they go.
.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --editable '.[gpu,dev]'
	touch $@ .venv/installed
