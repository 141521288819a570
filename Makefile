PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint benchmark

demo: .venv/product
	$(BIN)/meeting-analyzer demo $(ARGS)

# Many tests wait on real time, so there are more processes than cores.
test: .venv/tools .venv-mediapipe/ready
	$(BIN)/meeting-analyzer models
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist worksteal $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/tools .venv-mediapipe/ready
	$(BIN)/python -m benchmarks $(ARGS)

.venv/product: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable .
	touch $@

.venv/tools: .venv/product
	$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable ".[dev]"
	touch $@

# MediaPipe needs NumPy 1, so the second tracker has its own environment. It has no wheel for
# Python 3.13; its tests then skip.
.venv-mediapipe/ready: pyproject.toml
	$(PYTHON) -m venv .venv-mediapipe
	-.venv-mediapipe/bin/python $(PIP_INSTALL) --editable ".[mediapipe]" && touch $@
