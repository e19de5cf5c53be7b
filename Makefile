PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
DEVICE := cuda

.PHONY: run test test-fast test-slow test-gpu lint docs golden placebos architectures bench setup

run: $(READY)
	$(BIN)/isogloss run $(ARGS)

test: $(READY)
	$(MAKE) --jobs 2 --no-print-directory lint test-fast

# The tests fork thousands of short jobs. With these settings of glibc's, they spend less time on page faults.
test-fast: export GLIBC_TUNABLES := glibc.malloc.hugetlb=1:glibc.malloc.trim_threshold=268435456:glibc.malloc.mmap_threshold=33554432
test-fast: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

# A third worker keeps both cores busy while another waits for SLURM or a download.
test-slow: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist loadgroup -m slow --durations 10

# A GPU machine may have no network to make .venv with, and its own Python serves then.
test-gpu:
	PYTHONPATH=workflow $(if $(wildcard $(READY)),$(BIN)/python,$(PYTHON)) -u benchmarks/gpu_check.py --device $(DEVICE) $(ARGS)

lint: docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(READY)
	$(BIN)/mkdocs build --strict

golden: $(READY)
	OMP_NUM_THREADS=1 PYTHONPATH=tests $(BIN)/python -m support.golden

placebos: $(READY)
	PYTHONPATH=tests $(BIN)/python -m support.placebos $(ARGS)

architectures: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python benchmarks/architectures.py $(ARGS)

# steering-vectors asks for transformers 4, which it does not need.
bench: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt scikit-learn
	$(BIN)/pip install --quiet --no-deps steering-vectors==0.12.2
	$(BIN)/python benchmarks/steps.py $(ARGS)

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("isogloss needs Python 3.11 or newer: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
