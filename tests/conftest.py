import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

# Seeded and untimed: a first call may compile a kernel.
settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")

os.environ["MPLBACKEND"] = "agg"
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
pytest_plugins = ["tests.fixtures.batches", "tests.fixtures.rankings"]

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
SIMULATIONS = Path(__file__).parent / "simulations"
MARKER_OF_FIXTURE = {"spark": "spark", "client": "dask", "browser": "browser"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the simulations by their folder, and tests of an engine or a browser by their fixtures."""
    for item in items:
        if item.path.is_relative_to(SIMULATIONS):
            item.add_marker("simulation")
        for fixture in MARKER_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARKER_OF_FIXTURE[fixture])


@pytest.fixture(autouse=True)
def _closed_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture(scope="session")
def shared_data():
    """The reference data that lies beside a maintainer's checkout."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return SHARED_DATA


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not strict JSON"))


@pytest.fixture
def command(capsys):
    """Run `steelyard` in this process; gives its exit code, output and errors."""
    from steelyard.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Run(ended.value.code or 0, *capsys.readouterr())

    return run
