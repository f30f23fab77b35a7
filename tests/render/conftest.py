import numpy as np
import pytest

import steelyard as sy


class Sample:
    """Seeded rows, three in ten positive, and scores that separate them by any gap."""

    def __init__(self, rows=600):
        self.rng = np.random.default_rng(0)
        self.ill = self.rng.random(rows) < 0.3
        self.truth = np.where(self.ill, "ill", "well")

    def score(self, gap):
        return 1 / (1 + np.exp(gap / 2 + 0.8 - gap * self.ill - self.rng.normal(size=len(self.ill))))

    def result(self, **options):
        return sy.evaluate(self.truth, positive="ill", **options).result


@pytest.fixture
def sample():
    return Sample()


def _cases():
    sample = Sample()
    rng, score = sample.rng, sample.score(1.5)
    region = rng.choice(["北区", "south"], 600)
    target, kinds = rng.normal(100, 20, 600), rng.integers(0, 40, 600)
    proba = rng.dirichlet([1, 1, 1], 600)
    binary = {"truth": sample.truth, "positive": "ill", "score": score}
    return {
        "binary": binary | {"by": region, "require": ["recall>=0.9"], "reference": sample.score(3)},
        "three models": binary | {"score": {f"m{gap}": sample.score(gap) for gap in (1, 2, 3)}, "by": region},
        "many models": binary | {"score": {f"m{at}": sample.score(at / 8) for at in range(20)}},
        "no threshold": binary | {"score": 10 * score},
        "no intervals": binary | {"score": {"a": score, "b": 1 - score}, "interval": "none"},
        "delong": binary | {"interval": "delong"},
        "one metric": binary | {"metrics": ["brier"], "by": region, "prevalence": 0.01},
        "weights": binary | {"weight": rng.random(600), "prevalence": 0.01},
        "clusters": binary | {"score": {"a": score, "b": sample.score(1)}, "cluster": np.arange(600) % 12},
        "f-beta": binary | {"threshold": sy.Goal(maximize="fbeta", beta=2)},
        "youden": binary | {"threshold": sy.Goal(maximize="youden")},
        "max fpr": binary | {"threshold": sy.Goal(max_fpr=0.001)},
        "min precision": binary | {"threshold": sy.Goal(min_precision=0.99)},
        "budget": binary | {"score": score.round(1), "threshold": sy.Goal(budget=0.1)},
        "cost": binary | {"threshold": sy.Goal(cost_fp=1, cost_fn=10 * rng.random(600))},
        "one class": {"truth": [1, 1, 1], "score": [0.2, 0.6, 0.9]},
        "one row": {"truth": [0], "pred": [0]},
        "no positive": {"truth": list("猫猫猫猫猫猫狗狗狗狗"), "pred": list("猫猫狗猫猫猫猫猫狗狗")},
        "probabilities": {"truth": kinds % 3, "proba": proba, "by": kinds},
        "many classes": {
            "truth": kinds,
            "pred": np.where(sample.ill, kinds[::-1], kinds),
            "task": "multiclass",
        },
        "regression": {"truth": target, "pred": {"a": target + 50 * score, "b": target[::-1]}, "by": region},
        "constant": {"truth": [0.1] * 3, "pred": [0.2] * 3, "metrics": ["r2"]},
        "huge": {"truth": 1e20 * target, "pred": 1e20 * (target + score), "task": "regression"},
    }


CASES = _cases()


@pytest.fixture(scope="session", params=CASES)
def any_result(request):
    """A result of every shape that the text has a branch for."""
    return sy.evaluate(**CASES[request.param]).result


@pytest.fixture(params=["en", "zh"])
def lang(request):
    return request.param
