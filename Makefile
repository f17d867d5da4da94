PYTHON ?= python3
# Jobs and tests find the environment's commands without its being activated.
export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin
INSTALLED := .venv/.installed
LOWEST ?= $(CURDIR)/.venv/lowest
TESTS ?= --numprocesses 2 --dist loadfile

.PHONY: demo all install test test-lowest lint presets docs families gpu-proof slurm-proof conda-proof fault-proof

demo: $(INSTALLED)
	@$(BIN)/treelens run --profile demo

all: $(INSTALLED)
	$(BIN)/snakemake --cores 8 --resources gpu=1

install: $(INSTALLED)

$(INSTALLED): pyproject.toml envs/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "treelens needs Python 3.11 or later: try make PYTHON=python3.11")'
	@echo "Installing into .venv, which takes a few minutes."
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --constraint envs/constraints.txt --editable '.[dev]' \
		> .venv/install.log 2>&1 || { tail -n 30 .venv/install.log; exit 1; }
	@touch $@

# Two files at a time, each on one thread: most tests wait on imports, and not on arithmetic.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The lowest version that pyproject.toml allows of each dependency, and the latest of all else.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct \
		pyproject.toml --output-file $(LOWEST)/lowest.txt
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/lowest.txt \
		--editable '.[dev]'
	PATH=$(LOWEST)/bin:$$PATH OMP_NUM_THREADS=1 $(LOWEST)/bin/pytest -m "not end_to_end" $(TESTS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow tests
	$(BIN)/snakemake --lint

presets: $(INSTALLED)
	$(BIN)/snakemake presets --cores 8 --resources gpu=1
	$(BIN)/python scripts/score_raw_text.py results src/treelens/presets

docs: $(INSTALLED)
	$(BIN)/snakemake all compare_models --cores 8 --resources gpu=1
	$(BIN)/snakemake --configfile docs/studies/atlas.yaml --cores 8 --resources gpu=1
	$(BIN)/python scripts/tabulate_atlas.py results
	$(BIN)/python scripts/draw_first_finding.py results
	$(BIN)/python scripts/score_raw_text.py results src/treelens/presets
	$(BIN)/python scripts/score_suites.py results
	$(BIN)/python scripts/refresh_docs.py results

families: $(INSTALLED)
	mkdir -p results
	HF_HUB_OFFLINE=1 $(BIN)/python scripts/sweep_families.py results/families.jsonl

gpu-proof: $(INSTALLED)
	HF_HUB_OFFLINE=1 $(BIN)/python scripts/gpu_proof.py cuda

slurm-proof conda-proof fault-proof: %-proof: demo
	bash scripts/prove_$*.sh
