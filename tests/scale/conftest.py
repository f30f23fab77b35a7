import math

import numpy as np
import pandas as pd
import pytest

import steelyard as sy

# What needs aligned rows, and the words that rest on it.
LEFT_OUT = ("comparisons", "verdict")


def differences(found, expected, path=""):
    if isinstance(expected, dict) and isinstance(found, dict) and list(found) == list(expected):
        for key in expected:
            yield from differences(found[key], expected[key], f"{path}/{key}")
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for at, pair in enumerate(zip(found, expected, strict=True)):
            yield from differences(*pair, f"{path}/{at}")
    elif isinstance(expected, float) and isinstance(found, int | float):
        # Values agree to 1e-12. Intervals and fits pass rounding through roots and iterations.
        tolerance = 1e-12 if "/metrics/" in path and path.endswith("/value") else 1e-7
        if not math.isclose(found, expected, rel_tol=tolerance, abs_tol=tolerance):
            yield path, found, expected
    elif found != expected:
        yield path, found, expected


def comparable(report):
    data = {key: value for key, value in report.to_dict().items() if key not in LEFT_OUT}
    data["findings"] = [
        {key: value for key, value in finding.items() if key != "message"}
        for finding in data["findings"]
        if finding["code"] != "left-out"
    ]
    return data


@pytest.fixture(scope="session")
def assert_same():
    def check(found, expected):
        assert list(differences(comparable(found), comparable(expected)))[:5] == []

    return check


@pytest.fixture(scope="session")
def table():
    """Sorted by region, so that blocks lack slices and classes; `tied` repeats across all of them."""
    rng, rows = np.random.default_rng(7), 3000
    y = (rng.random(rows) < 0.3).astype(int)
    animal = rng.integers(3, size=rows)
    chances = rng.dirichlet(np.ones(3), rows) + 0.4 * np.eye(3)[animal]
    chances /= chances.sum(axis=1, keepdims=True)
    price = rng.gamma(3, 20, rows)
    frame = pd.DataFrame(
        {
            "y": y,
            "word": np.array(["ham", "spam"])[y],
            "fine": 1 / (1 + np.exp(1 - rng.normal(1.2 * y))),
            "tied": np.round(1 / (1 + np.exp(1 - rng.normal(y))), 1),
            "gappy": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(y)),
            "animal": np.array(["cat", "dog", "owl"])[animal],
            "guess": np.array(["cat", "dog", "owl"])[chances.argmax(axis=1)],
            **{f"p_{name}": column for name, column in zip(["cat", "dog", "owl"], chances.T, strict=True)},
            "price": price,
            "estimate": price + rng.normal(0, 9, rows),
            "region": rng.choice(["north", "south", "西部"], rows),
            "age": rng.normal(40, 9, rows).round(1),
            "w": rng.gamma(2, 1, rows) * (rng.random(rows) > 0.05),
            "n": rng.integers(0, 4, rows),
        }
    )
    return frame.sort_values(["region", "animal"], ignore_index=True)


JOBS = {
    "models": {"truth": "y", "score": ["fine", "tied"], "by": "region"},
    "goal": {
        "truth": "word", "positive": "ham", "score": "gappy", "missing": "drop", "weight": "w",
        "frequency": "n", "by": "age", "threshold": sy.Goal(min_recall=0.8),
    },
    "classes": {"truth": "animal", "proba": ["p_cat", "p_dog", "p_owl"], "by": "region"},
    "labels": {"truth": "animal", "pred": "guess", "weight": "w"},
    "regression": {"truth": "price", "pred": "estimate", "by": "region"},
}  # fmt: skip


@pytest.fixture(params=JOBS)
def job(request):
    return JOBS[request.param]
