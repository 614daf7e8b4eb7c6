PYTHON ?= python3
DEV := .venv-dev/bin
GAZEBO := python=3.11 gz-sim=10 gz-sim-python gz-math-python

.PHONY: demo env test bench docs

demo: .venv/.ready
	.venv/bin/neuromotor run hector_walk

env: .venv-dev/.ready

test: env
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports
	test/offline $(DEV)/pytest $(ARGS)

bench: env
	test/offline $(DEV)/python benchmarks/run.py $(ARGS)

docs: env
	$(DEV)/python docs/reference.py

.venv/.ready: setup.py requirements.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

# Gazebo comes from conda-forge. The venv lies on top of it, so that the ROS wheels' libraries
# stay out of the conda prefix.
.venv-dev/.ready: setup.py requirements.txt constraints.txt
	if command -v micromamba >/dev/null; then \
		{ test -x .gazebo/bin/gz || \
			micromamba create -q -y -p "$(CURDIR)/.gazebo" -c conda-forge $(GAZEBO); } && \
		.gazebo/bin/python -m venv --system-site-packages .venv-dev; \
	else $(PYTHON) -m venv .venv-dev; fi
	$(DEV)/pip install --quiet --constraint constraints.txt --editable '.[ros,spiking,dev]'
	touch $@
