"""A cached kernel is used only where it is whole and was compiled from the same code."""

import gc
import importlib
import os
import pkgutil
import subprocess
import sys
import time

import numpy as np
import pytest
from numba.core import config
from numba.extending import is_jitted

import steelyard
from steelyard.jit import cache, kernel
from steelyard.jit.digest import digest

FILES = {
    "parts.py": '''
from typing import NamedTuple
import numpy as np
from steelyard.jit import callable_in_kernels, kernel

SCALE, TABLE, UNUSED = 2.0, np.array([10.0, 20.0]), 1

class Pair(NamedTuple):
    first: float; second: float

@callable_in_kernels
def loss(x):
    """A loss."""
    return x * x

@kernel
def scaled(x, shift=0.0):
    return SCALE * loss(x) + shift + TABLE[0]

def adding(amount):
    return kernel(lambda x: x + amount)
''',
    "whole.py": """
import parts
from steelyard.jit import kernel

add = parts.adding(100.0)

@kernel
def total(pair):
    return add(parts.scaled(pair.first))
""",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Write two modules with one edit, import them afresh, and give the result and whether it compiled."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    copies = iter(range(100))

    def run(old="", new=""):
        assert any(old in text for text in FILES.values())
        folder = tmp_path / f"copy-{next(copies)}"
        folder.mkdir()
        for name, text in FILES.items():
            (folder / name).write_text(text.replace(old, new))
        monkeypatch.syspath_prepend(folder)
        try:
            whole = importlib.import_module("whole")
            return whole.total(whole.parts.Pair(3.0, 4.0)), bool(whole.total.stats.cache_misses)
        finally:
            del sys.modules["whole"], sys.modules["parts"]

    return run


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("x * x", "x * x * x", 164),
        ("= 2.0,", "= 3.0,", 137),
        ("[10.0,", "[11.0,", 129),
        ("shift=0.0", "shift=0.5", 128.5),
        ("adding(100.0)", "adding(200.0)", 228),
        ("first: float; second: float", "second: float; first: float", 142),
        ("import callable_in_kernels, kernel", "import callable_in_kernels, summing_kernel as kernel", 128),
    ],
)
def test_an_edit_in_any_file_is_compiled_and_the_old_version_is_kept(project, old, new, result):
    assert [project(), project(old, new), project()] == [(128, True), (result, True), (128, False)]


def test_edits_that_change_no_code_compile_nothing(project):
    assert project() == (128, True)
    edits = [("", ""), ('"""A loss."""', ""), ("A loss.", "Other\n\nwords."), ("]), 1", "]), 2")]
    assert [project(*edit) for edit in edits] == [(128, False)] * 4


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[: len(own) // 2],
        lambda own, other: own[:999] + bytes([own[999] ^ 1]) + own[1000:],
        lambda own, other: other,
    ],
    ids=["empty", "cut", "flipped", "swapped"],
)
def test_a_damaged_entry_is_compiled_again_and_replaced(project, damage):
    project()
    paths = list(cache.folders()[0].iterdir())
    contents = [path.read_bytes() for path in paths]
    for at, path in enumerate(paths):
        path.write_bytes(damage(contents[at], contents[at - 1]))
    assert [project(), project()] == [(128, True), (128, False)]


def test_two_first_runs_with_different_types_share_no_file(project):
    def half(x):
        return x / 2

    floats, integers, later = kernel(half), kernel(half), kernel(half)
    assert (floats(3.0), integers(3)) == (1.5, 1.5)
    assert len(list(cache.folders()[0].iterdir())) == 2
    assert (later(5), later(7.0), len(later.stats.cache_hits)) == (2.5, 3.5, 2)


def test_stale_entries_go_and_those_in_use_stay(project, monkeypatch):
    (folder,) = cache.folders()

    def left_after_a_write(**days):
        for name, age in days.items():
            cache.write_entry(f"{name}.kernel", b"code")
            os.utime(folder / f"{name}.kernel", (time.time() - age * 24 * 3600,) * 2)
        assert cache.read_entry("read.kernel") == b"code"
        cache.write_entry("new.kernel", b"code")
        return {path.stem for path in folder.iterdir()}

    assert left_after_a_write(old=40, week=7, hour=0.04, read=40) == {"week", "hour", "read", "new"}
    monkeypatch.setattr(cache, "MAX_ENTRIES", 1)
    assert left_after_a_write() == {"hour", "read", "new"}


def test_every_kernel_can_be_cached():
    for module in pkgutil.walk_packages(steelyard.__path__, "steelyard."):
        if module.name.split(".")[1] not in ("__main__", "sources", "render"):
            importlib.import_module(module.name)
    dispatchers = [item for item in gc.get_objects() if type(item).__name__ == "CPUDispatcher"]
    ours = [item for item in dispatchers if is_jitted(item) and item.__module__.startswith("steelyard.")]
    assert len(set(map(digest, ours))) > 50


def printed(script, **settings):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=os.environ | settings
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files as Unix does")
def test_a_cache_without_room_leaves_nothing_behind(tmp_path):
    script = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
from steelyard.metrics import mean_squared_error
print(mean_squared_error([1.0, 2.0, 3.0], [1.0, 2.0, 6.0]))
"""
    assert printed(script, NUMBA_CACHE_DIR=str(tmp_path), PYTHONDONTWRITEBYTECODE="1") == "3.0\n"
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_the_numbers_are_the_same_without_compiling(capsys):
    """The classes and rows are too many to count in a byte, and the scores too many to sum in float32."""
    script = """
import numpy as np
import steelyard as sy
r = np.random.default_rng(0)
y, score, classes = r.integers(0, 2, 700), r.random(700, np.float32), r.integers(0, 20, 700)
for report in (
    sy.evaluate(y, score=score, weight=r.random(700)),
    sy.evaluate(classes, pred=classes[::-1], task="multiclass"),
    sy.evaluate(score, pred=score[::-1]),
):
    for estimate in report.result.models["model"].metrics.values():
        print(estimate.value, estimate.low, estimate.high)
"""
    exec(script, {})
    compiled, interpreted = capsys.readouterr().out, printed(script, NUMBA_DISABLE_JIT="1")
    np.testing.assert_allclose(*(np.array(text.split(), float) for text in (interpreted, compiled)), 1e-9)
