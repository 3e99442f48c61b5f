PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: run test check

# Pass options to the server with ARGS, as in: make run ARGS="--port 8080"
run: .venv/installed
	$(BIN)/bidaku serve $(ARGS)

test: .venv/installed-dev
	scripts/install_test_programs.sh $(BIN)
	$(BIN)/python -m compileall -q bidaku
	$(BIN)/pytest --numprocesses 4 --dist worksteal $(ARGS)

check: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci
	npx tsc

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "bidaku needs Python 3.11 or later. Name it: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev,cluster,postgresql]'
	@touch $@ .venv/installed

node_modules/.package-lock.json: package.json
	npm install --no-audit --no-fund
	@touch $@
