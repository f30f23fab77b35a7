"""Run the benchmarks named on the command line, or all that time steelyard beside its peers."""

import platform
import subprocess
import sys
from importlib.metadata import version

from steelyard.jit import THREADS

TIMED = [
    "command",
    "functions",
    "grid",
    "startup",
    "bootstrap",
    "page",
    "features",
    "logits",
    "multilabel",
    "applying",
    "scale",
]
# Its peers are installed apart, so it runs only when named.
OPTIONAL = ["search"]
SIMULATED = [
    "champion",
    "coverage",
    "error_rates",
    "fairness",
    "forecasts",
    "gate",
    "goals",
    "named_metrics",
    "paired_in_blocks",
    "periods",
    "planning",
    "recalibration",
    "runs",
    "savings",
    "scores",
    "slices",
    "verdicts",
    "weak_spots",
]
PACKAGES = ["numpy", "numba", "polars", "pandas", "scikit-learn", "rapidstats", "polars-ds", "scors"]

topics = sys.argv[1:] or TIMED
if unknown := set(topics) - {*TIMED, *OPTIONAL, *SIMULATED}:
    sys.exit(
        f"There is no benchmark {unknown.pop()!r}. Choose from: {' '.join(TIMED + OPTIONAL + SIMULATED)}"
    )
versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
print(f"{THREADS} cores ({platform.machine()}), Python {platform.python_version()}, {versions}\n")
for topic in topics:
    print(f"## {topic}\n", flush=True)
    # A process each, so that no benchmark inherits another's memory or warm caches.
    subprocess.run([sys.executable, "-m", f"benchmarks.{topic}"], check=True)
