PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
RULES := Snakefile rules
BENCHMARKS ?= features bagging ensembles tabular eusboost learners table_sizes image_sizes \
	segmentation recommended_time report large_table full_size reading importance slides attention \
	study_sizes against_release precision

.PHONY: run test test-system lint format bench

# Further Snakemake flags go in ARGS: make run ARGS="--configfile my.yaml"
run: $(INSTALLED)
	$(BIN)/snakemake --cores all $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not killing" $(ARGS)

# Needs root, Debian's SLURM, and conda with Snakemake in $$TUMORBOARD_TEST_CONDA: see .ci/run.
test-system: $(INSTALLED)
	$(BIN)/pytest tests/workflow -m killing
	$(BIN)/pytest tests/system $(ARGS)

# Needs $$TUMORBOARD_TEST_DATA, and Debian's weka with a JDK. docs/performance.md has the results.
bench: $(INSTALLED)
	for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python benchmarks/$$name.py || exit; done

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check $(RULES)
	$(BIN)/snakemake --lint

format: $(INSTALLED)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIN)/snakefmt $(RULES)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
