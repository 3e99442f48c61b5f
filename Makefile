PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check wheels development

# Pass options to the server with ARGS, as in: make run ARGS="--port 8080"
run:
	@$(PYTHON) scripts/run.py $(ARGS)

test: development
	scripts/install_test_programs.sh $(BIN)
	$(BIN)/python -m compileall -q bidaku
	$(BIN)/pytest --numprocesses 4 --dist worksteal $(ARGS)

check: development node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci
	npx tsc

wheels: development
	$(BIN)/python -m scripts.check_wheels

development:
	@$(PYTHON) scripts/install.py dev cluster postgresql video

node_modules/.package-lock.json: package.json
	npm install --no-audit --no-fund
	@touch $@
