PYTHON ?= python3
BIN := .venv/bin
# Libraries are installed uncompiled, so with this set every process would compile them afresh.
unexport PYTHONDONTWRITEBYTECODE
# The tests' own workers take the cores, so OpenBLAS's threads would only spin.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --dist worksteal
# These need no browser, server, R or PostgreSQL, and compile little. The slowest are left out.
QUICK := tests/language tests/tables tests/tasks tests/study tests/docs/test_manual.py \
	tests/test_options.py tests/stimuli \
	--deselect tests/docs/test_manual.py::test_each_example_study_can_be_launched_and_taken \
	$(addprefix --ignore=tests/, tasks/test_renamed_tasks.py study/checks/test_review.py)

.PHONY: run test quick check docs wheels development

# Pass options to the server with ARGS, as in: make run ARGS="--port 8080"
run:
	@$(PYTHON) scripts/run.py $(ARGS)

test: development
	scripts/install_test_programs.sh $(BIN)
	$(PYTEST) --numprocesses 4 $(ARGS)

quick: development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(PYTEST) --numprocesses 2 $(QUICK) $(ARGS)

check: development node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci
	npx tsc

docs:
	@$(PYTHON) scripts/install.py docs
	$(BIN)/python -m scripts.build_site

wheels: development
	$(BIN)/python -m scripts.check_wheels

development:
	@$(PYTHON) scripts/install.py dev cluster docs postgresql video

node_modules/.package-lock.json: package.json
	npm install --no-audit --no-fund
	@touch $@
