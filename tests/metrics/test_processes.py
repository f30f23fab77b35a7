"""The same answers from threads, a forked child and a read-only install; and what an import loads."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import steelyard
from steelyard import metrics as m
from steelyard.jit import LONG_BLOCK, in_threads


def answers(seed):
    """On enough rows that each function starts threads of its own."""
    rng, rows = np.random.default_rng(seed), LONG_BLOCK + 1000
    truth, score, weight = rng.integers(0, 2, rows), rng.random(rows), rng.random(rows)
    return [
        m.roc_auc_score(truth, score),
        m.average_precision_score(truth, score, sample_weight=weight),
        m.f1_score(truth, score > 0.5, sample_weight=weight),
        m.log_loss(truth, score),
        m.r2_score(weight, score),
    ]


def run(script, **options):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_several_threads_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, [0, 1] * 4)) == [answers(0), answers(1)] * 4


def test_an_error_in_any_thread_reaches_the_caller():
    for failing in range(4):
        with pytest.raises(ZeroDivisionError):
            in_threads(lambda divisor: 1 / divisor, [item - failing for item in range(4)], LONG_BLOCK)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child():
    expected = answers(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(answers, (0,)).get(timeout=60) == expected


def test_a_read_only_install(tmp_path):
    """Permissions do not stop root, so a file stands wherever a cache folder would have to be made."""
    package = tmp_path / "steelyard"
    shutil.copytree(Path(steelyard.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in package.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()
    (tmp_path / "home").touch()
    before = sorted(tmp_path.rglob("*"))
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(tmp_path / "home"))
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | homes
    script = """
from steelyard import metrics as m
print(m.__file__, m.roc_auc_score([0, 1, 0, 1], [0.2, 0.5, 0.5, 0.8]), sep="|")
print(m.mean_squared_error([1, 2], [1, 4]))
"""
    printed = run(script, cwd=tmp_path, env=env | {"PYTHONPATH": str(tmp_path)})
    assert printed == f"{package / 'metrics' / '__init__.py'}|0.875\n2.0"
    assert sorted(tmp_path.rglob("*")) == before


def test_it_loads_only_its_layers_and_works_without_scikit_learn():
    script = """
import sys
sys.modules["sklearn"] = None
from steelyard.metrics import f1_score
print(f1_score(["a", "b"], ["a", "b"], pos_label="a"))
print(*sorted({name.split(".")[1] for name in sys.modules if name.startswith("steelyard.")}))
print([name for name in ("polars", "pandas", "matplotlib", "scipy.stats") if name in sys.modules])
try:
    from steelyard.metrics import silhouette_score
except ImportError as error:
    print(error)
"""
    value, layers, heavy, message = run(script).splitlines()
    assert (value, heavy) == ("1.0", "[]")
    assert set(layers.split()) <= {
        "docstrings",
        "errors",
        "formulas",
        "jit",
        "limits",
        "messages",
        "metrics",
        "rows",
        "summaries",
    }
    assert "pip install scikit-learn" in message


def test_without_scikit_learn_an_unknown_name_is_just_absent():
    script = """
import pickle, sys
sys.modules["sklearn"] = None
from steelyard import metrics
import scipy.special
assert pickle.loads(pickle.dumps(scipy.special.expit)) is scipy.special.expit
assert not hasattr(metrics, "expit") and getattr(metrics, "silhouette_score", None) is None
try:
    metrics.silhouette_score
except AttributeError as error:
    print(error)
"""
    assert "pip install scikit-learn" in run(script)
