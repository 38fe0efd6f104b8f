# Needs only python3 (3.11 or newer) and make. Each target installs what it uses into $(VENV).
PYTHON ?= python3
VENV ?= .venv
PORT ?= 8000
WALLSCAN_SURVEYS_DIR ?= surveys
BIN := $(VENV)/bin

.PHONY: serve test lint dev bench lock

serve: $(VENV)/serve.installed
	WALLSCAN_SURVEYS_DIR="$(WALLSCAN_SURVEYS_DIR)" $(BIN)/wallscan serve --port $(PORT)

test: $(VENV)/test.installed
	$(BIN)/pytest -rs $(ARGS)

lint: dev
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Everything, training with torch included.
dev: $(VENV)/dev.installed

# make bench ARGS=--help
bench: $(VENV)/test.installed
	$(BIN)/python -m benchmarks.speed $(ARGS)

# Run after changing a dependency in pyproject.toml. Pins stay unless ARGS="--upgrade-package NAME".
# torch's GPU libraries are left to pip: which ones it needs depends on the build that pip finds.
COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock: $(BIN)/python
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(COMPILE) --extra dev --output-file requirements/dev.txt $(ARGS)
	sed -i.old -E '/^(nvidia-|cuda-|triton)/d' requirements/dev.txt && rm requirements/dev.txt.old
	$(COMPILE) --extra test --constraints requirements/dev.txt --output-file requirements/test.txt
	$(COMPILE) --constraints requirements/dev.txt --output-file requirements/serve.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.installed: requirements/%.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --requirement $<
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
