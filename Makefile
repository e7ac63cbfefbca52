PYTHON ?= python3.11
BIN := .venv/bin
SOURCES := aggregation corpus crowd dprewrite flows pii
MODELS := intfloat/e5-small-v2

.PHONY: demo test lint install spacy-model lock

demo: install
	-$(MAKE) --no-print-directory spacy-model
	$(BIN)/crowdveil demo

test: lint spacy-model
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	$(BIN)/python -c 'import sys, corpus; list(map(corpus.fetch_model, sys.argv[1:]))' $(MODELS)
	touch $@

spacy-model: install
	$(BIN)/python scripts/spacy_model.py
