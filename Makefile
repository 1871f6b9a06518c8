# Every target sets up what it needs: a virtual environment in .venv and, if it can, Lean.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --editable

.PHONY: docs demo test newest lowest lint generate sweep faults tensor-cores bench ordinary first-try lean proofs system

# Prove the README's function, and have Lean check the bag-of-words matrix of some documents.
DEMO := export --documents examples/documents.txt --keywords examples/keywords.txt --out build/demo
demo: $(VENV)/.library
	@if $(BIN)/bowsim lean install; then \
		$(BIN)/bowsim prove examples/distinct.py --out build/distinct && $(BIN)/bowsim $(DEMO) --build; \
	else \
		$(BIN)/bowsim check examples/distinct.py && $(BIN)/bowsim $(DEMO) && \
		echo "Tested and exported, but not proved: Lean is not installed."; \
	fi

# Lake compiles a module once, for the checkout and for every package that a test exports.
test: export LAKE_ARTIFACT_CACHE := true
test: export LAKE_CACHE_DIR ?= $(CURDIR)/build/lake

# A run can be repeated: sets of strings have the same order each time.
test: export PYTHONHASHSEED ?= 0

# Lean builds while the tools install and the linters run. The axiom audit is among the tests.
test:
	$(MAKE) --jobs=4 lint proofs system newest
	$(BIN)/pytest --numprocesses=2 --dist=loadgroup

# The tests that depend most on Python's version, on the newest Python, which conda-forge has.
NEWEST := .venv-newest
ifneq ($(shell command -v micromamba),)
newest: $(NEWEST)/.library
	$(NEWEST)/bin/python -m pytest --quiet -p no:cacheprovider -m "not lean and not sweep" \
		-k "not mypy and not the_command and not faulty_file" tests/core tests/translate \
		tests/testing/test_checker.py tests/testing/test_contracts.py

$(NEWEST)/.library: pyproject.toml
	micromamba create --quiet --yes --prefix $(CURDIR)/$(NEWEST) --channel conda-forge python=3.14 pip
	$(NEWEST)/bin/python -m pip install --quiet --no-compile --editable . "pytest>=8.3,<10"
	@touch $@
else
newest:
	@echo "SKIPPED: the tests on Python 3.14 need micromamba."
endif

# The tests that need no Lean, with the lowest version that each dependency declares.
LOWEST := .venv-lowest
lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet "uv>=0.5,<1"
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable ".[test]"
	$(LOWEST)/bin/pytest -m "not lean and not sweep" $(TESTS)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# Rewrite lean_export/ and spec/ from the code, with each claim's status from Lean.
generate: $(VENV)/.test lean
	$(BIN)/python scripts/generate.py --status

# The API reference, from the docstrings of the public modules.
PUBLIC := constructions corpus encoder fast floats network proving similarity.problems solving testing variables
docs: $(VENV)/.docs
	$(BIN)/pdoc --output-directory build/docs bowsim $(PUBLIC:%=bowsim.%)
	@echo "wrote build/docs/index.html"

# The long searches that `test` leaves out.
sweep: $(VENV)/.test lean system
	$(BIN)/pytest -m sweep

# Plant faults in the definitions, and show what catches each.
faults: $(VENV)/.test
	$(BIN)/python scripts/plant_faults.py

# Compare the tensor cores with dot products from real GPUs: make tensor-cores MEASURED=FILE.json
tensor-cores: $(VENV)/.library
	$(BIN)/python scripts/check_tensor_cores.py "$(MEASURED)"

# Install the peers that the scripts in benchmarks/ compare with.
bench: $(VENV)/.bench

# How much of a corpus of functions exports, builds and agrees: make ordinary CORPUS=FILE.json
ordinary: $(VENV)/.test lean
	$(BIN)/python benchmarks/ordinary_python.py "$(CORPUS)"

# How many of the goals in benchmarks/proofs are proved as they stand.
first-try: $(VENV)/.test lean
	$(BIN)/python benchmarks/proofs/first_try.py

# Without Lean its tests are skipped, except in CI, where they fail.
lean: $(VENV)/.library
	-PYTHONPATH=src $(BIN)/python -m bowsim lean install

# Build lean_export/ with warnings as errors. PYTHONPATH holds while pip replaces the package.
proofs: lean
	PYTHONPATH=src $(BIN)/python scripts/build_lean.py

# Browsers for the site's tests, and a corpus for the exporter's. Without them those are skipped.
# Only CI installs them unasked.
system:
ifneq ($(CI),)
	-test -d /usr/share/games/fortunes && command -v chromium && command -v firefox-esr || \
		{ apt-get update -qq && apt-get install -qq --no-install-recommends \
			chromium firefox-esr fortunes >/dev/null; }
endif

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.library: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.test $(VENV)/.bench $(VENV)/.docs: $(VENV)/.%: $(VENV)/.library
	$(INSTALL) ".[$*]"
	@touch $@
