PYTHON ?= python3
BIN := .venv/bin
# DVC runs `sentiquant` by name.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: all test type-check test-quick test-slow test-lowest benchmark benchmark-reviews benchmark-multilingual benchmark-shares benchmark-answers benchmark-claims benchmark-students scores trust speed scaling reliability sample

all: .venv/.installed
	$(BIN)/dvc repro
	@$(BIN)/sentiquant results
	@printf '\nTo compare the runs in MLflow:\n  source $(BIN)/activate && sentiquant ui\n'

test: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(MAKE) --jobs 2 type-check test-quick

type-check: .venv/.installed-dev
	$(BIN)/mypy

test-quick: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

test-slow: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal -m slow

# The quick tests, with each library that users install at the lowest version that is allowed.
LOWEST := .venv/lowest
test-lowest: | $(BIN)/python
	$(PYTHON) -m venv $(LOWEST)
	sed '/^dev = /,$$d' pyproject.toml | grep -oE '"[][a-z0-9.-]+>=[0-9.]+' \
		| sed -E 's/"|\[.*\]//g; s/>=/==/' > $(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install --no-compile --constraint $(LOWEST)/pins.txt --editable '.[dev,encoders,cluster,llm]'
	PATH="$(CURDIR)/$(LOWEST)/bin:$$PATH" OMP_NUM_THREADS=1 $(LOWEST)/bin/pytest -n 2 --dist worksteal

benchmark: .venv/.installed-dev
	$(BIN)/python -m benchmarks.papers $(TASK)

benchmark-reviews: .venv/.installed-dev
	$(BIN)/python -m benchmarks.reviews

benchmark-multilingual: .venv/.installed-dev
	$(BIN)/python -m benchmarks.multilingual

benchmark-shares: .venv/.installed-dev
	$(BIN)/python -m benchmarks.shares

benchmark-answers: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.answers $(ONLY)
	$(if $(ONLY),,$(BIN)/python -m benchmarks.answers.picture)

benchmark-claims: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.claims $(SEED)

benchmark-students: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.students $(ONLY)

scores: .venv/.installed-dev
	$(BIN)/python -m benchmarks.scores
	$(BIN)/python -m benchmarks.trust.stars

# Every part writes its tables, even if an earlier one missed a target.
TRUST_PARTS = trust trust.no_labels trust.lasting trust.surveys trust.measure_table
trust: .venv/.installed-dev
	missed=0; for part in $(TRUST_PARTS); do \
		OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.$$part || missed=1; \
	done; exit $$missed

speed: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.speed $(ONLY)

scaling: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.scaling $(ONLY)

reliability: .venv/.installed-dev
	$(BIN)/python -m benchmarks.gate
	$(BIN)/python -m benchmarks.serving
	$(BIN)/python -m benchmarks.kills

sample: .venv/.installed
	$(BIN)/python -m sentiquant.pipeline.semeval.sample data

$(BIN)/python:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("Python 3.11, 3.12 or 3.13 is needed (gensim has no wheel for 3.14). Name one: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[encoders,llm]'
	@touch $@

# Compiling every module of every library would take a minute. The tests compile what they import.
.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --no-compile --constraint constraints.txt --editable '.[dev,encoders,cluster,llm]'
	@touch $@ .venv/.installed
