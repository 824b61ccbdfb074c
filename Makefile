PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
SLOW := redshift or packaging or docs

.PHONY: install demo generate test test-slow lint bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/brink-elt demo

# After a change to seeds/brink_field_catalog.csv.
generate: install
	$(BIN)/python scripts/generate.py

test: install
	$(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal -m 'not ($(SLOW) or live)'

# Redshift through the stand-in and on PostgreSQL, the installs, and the blocks of the manual.
test-slow: install
	$(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal -m '$(SLOW)'

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python scripts/generate.py --check
	$(BIN)/python tests/lint_sql.py

# make bench CASES="json xml" runs some of them; benchmarks/bench.py lists the cases.
bench: install .bench/rivals/installed
	PYTHONPATH=tests $(BIN)/python benchmarks/bench.py $(CASES)

.bench/rivals/installed: benchmarks/requirements.txt .python-version
	$(PYTHON) -m venv --clear .bench/rivals
	.bench/rivals/bin/python -m pip install --quiet --requirement $<
	touch $@
