PYTHON ?= python3.11
BIN := .venv/bin
MODELS := intfloat/e5-small-v2
# The tests' seed; see tests/chance.py.
SEED ?= 0
# Bytecode is kept, or each process that a test starts would compile the packages again.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 PYTHONHASHSEED=$(SEED) $(BIN)/pytest -n 2 --dist loadfile

.PHONY: demo test test-quick test-interop reproduce lint install spacy-model pii-model lock

demo: install
	-$(BIN)/python scripts/spacy_model.py
	$(BIN)/crowdveil demo

test: lint spacy-model pii-model
	$(PYTEST) --no-loadscope-reorder --durations=15

test-quick: spacy-model
	$(PYTEST) -m "not slow"

test-interop: install
	CROWDVEIL_INTEROP=build/interop $(BIN)/pytest tests/interop

reproduce: spacy-model
	$(BIN)/python -m benchmarks.paper

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	$(BIN)/python -c 'import sys, corpus.models.downloads as d; list(map(d.fetch_model, sys.argv[1:]))' $(MODELS)
	touch $@

spacy-model: install
	$(BIN)/python scripts/spacy_model.py

# Downloads and converts the encoder of the default PII preset, so that no test waits for that.
pii-model: install
	$(BIN)/python -c 'import pii.ner.multilingual_encoder as encoder; encoder.load_encoder()'

# Pins whatever .venv now holds of the project's dependencies.
lock:
	$(BIN)/python scripts/lock.py > requirements.txt
