PYTHON ?= python3
BIN := .venv/bin
# uv finds or fetches the Python in .python-version. A machine without uv gets one in .venv-uv.
UV := $(or $(shell command -v uv),$(CURDIR)/.venv-uv/bin/uv)
INSTALL := "$(UV)" pip install --quiet --compile-bytecode
# The tests start the product hundreds of times, and each start would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint benchmark uv

demo: .venv/product
	$(BIN)/meeting-analyzer demo $(ARGS)

# Many tests wait on real time, so there are more processes than cores.
test: .venv/tools .venv-mediapipe/ready
	$(BIN)/meeting-analyzer models
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -n 5 --dist worksteal $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/tools .venv-facemesh/ready
	$(BIN)/python -m benchmarks $(ARGS)

# Python starts outside this folder, where pyenv would demand the version in .python-version.
uv:
	@test -x "$(UV)" || (cd / && $(PYTHON) -m venv "$(CURDIR)/.venv-uv" \
		&& "$(CURDIR)/.venv-uv/bin/python" -m pip install --quiet --disable-pip-version-check uv)

.venv/python: .python-version | uv
	"$(UV)" venv --quiet --clear .venv
	touch $@

.venv/product: .venv/python pyproject.toml constraints.txt | uv
	$(INSTALL) --python .venv --constraint constraints.txt --editable .
	touch $@

.venv/tools: .venv/product | uv
	$(INSTALL) --python .venv --constraint constraints.txt --editable ".[dev]"
	touch $@

# MediaPipe brings a second build of OpenCV, so the second tracker has an environment of its own.
.venv-mediapipe/ready: .python-version pyproject.toml | uv
	"$(UV)" venv --quiet --clear .venv-mediapipe
	"$(UV)" pip install --quiet --python .venv-mediapipe --editable ".[mediapipe]"
	touch $@

# The benchmark's peer. The last release with FaceMesh has no wheel past Python 3.12.
.venv-facemesh/ready: | uv
	"$(UV)" venv --quiet --clear --no-project --python ">=3.11,<3.13" .venv-facemesh
	$(INSTALL) --python .venv-facemesh mediapipe==0.10.21
	touch $@
