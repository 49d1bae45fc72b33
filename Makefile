PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test install lint

run: $(INSTALLED)
	$(BIN)/rag

test: $(INSTALLED)
	$(BIN)/python -m pytest

install: $(INSTALLED)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# uv leaves bytecode to the first import, which would make a first question slow.
$(INSTALLED): pyproject.toml
	@if command -v uv >/dev/null 2>&1; then \
		{ test -x $(BIN)/python || uv venv --python '>=3.11' .venv; } && \
		uv pip install --python $(BIN)/python --compile-bytecode -e '.[dev]'; \
	else \
		$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed. Name one, as in: make run PYTHON=python3.12")' && \
		$(PYTHON) -m venv .venv && \
		$(BIN)/python -m pip install -e '.[dev]'; \
	fi
	@touch $@
