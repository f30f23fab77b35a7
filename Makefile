PYTHON ?= python3
PYTEST = .venv-test/bin/pytest -q -rs -n auto --maxprocesses 4 --dist loadgroup

.PHONY: demo quick test docs refresh-docs messages bench

demo: .venv-demo/installed
	.venv-demo/bin/steelyard report src/steelyard/demo/tumours.csv --truth diagnosis --positive malignant \
		--score logistic --score tree --by size -o demo.html

# The everyday tests: no simulation, cluster or browser.
quick: .venv-test/installed
	$(PYTEST) -m "not (simulation or spark or dask or browser)"

test: .venv-test/installed
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	.venv-test/bin/mypy
	.venv-test/bin/lint-imports
	$(PYTEST)
	.venv-test/bin/python docs/refresh.py --check

# The manual as a site, in build/site. Any warning, such as a broken link, fails it.
docs: .venv-test/installed
	.venv-test/bin/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs \
		--doctree-dir build/doctrees . build/site

# Run the manual's examples, and rewrite the outputs and pictures that it shows. Screenshots need Chromium.
refresh-docs: .venv-test/installed
	.venv-test/bin/python docs/refresh.py

# Compile the Chinese of errors and help. tests/test_messages.py names any message that still needs it.
messages: .venv-test/installed
	.venv-test/bin/pybabel compile --domain steelyard --directory src/steelyard/locale

# TOPICS picks some of them, as in: make bench TOPICS="command page"
bench: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks $(TOPICS)

.venv-test/installed: EXTRA = [test]
.venv-bench/installed: EXTRA = [bench]
.venv-%/installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --editable ".$(EXTRA)"
	$(@D)/bin/python -m compileall -q src
	touch $@
