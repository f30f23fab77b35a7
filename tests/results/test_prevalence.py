"""`prevalence=` makes every figure describe one population."""

import json
import math
from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import steelyard as sy
from steelyard.render.tables import heading
from steelyard.tasks.binary.slider import threshold_slider
from tests.fixtures.wording import meanings

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
TRUTH = np.repeat([0, 1], 400)
SCORE, RIVAL = (expit(gap * (TRUTH - 0.5) + RNG.normal(size=800)) for gap in (2, 1.5))
REGION = np.where(RNG.random(800) < 0.3 + 0.4 * TRUTH, "north", "south")
# The same population written out: each negative nine times.
REPEATS = np.where(TRUTH, 1, 9)
MIX_FREE = [
    "recall",
    "specificity",
    "fpr",
    "balanced_accuracy",
    "lr_positive",
    "lr_negative",
    "roc_auc",
    "ks",
]
close = partial(pytest.approx, rel=1e-9, nan_ok=True)


def values(model):
    estimates = model.metrics | model.diagnostics
    for label, own in model.classes.items():
        estimates |= {(label, key): getattr(own, key) for key in ("precision", "recall", "f1")}
    return {key: estimate.value for key, estimate in estimates.items()}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("clustered", [False, True])
def test_every_value_is_that_of_the_population_written_out(weighted, clustered):
    rng = np.random.default_rng(1)
    options = dict(
        score={"a": SCORE, "b": RIVAL},
        by={"region": REGION},
        weight=np.tile(rng.uniform(1, 3, 400), 2) if weighted else None,
        cluster=rng.integers(0, 80, 800) if clustered else None,
    )
    ours = sy.evaluate(TRUTH, prevalence=0.1, **options).result
    whole = sy.evaluate(TRUTH, frequency=REPEATS, **options).result
    found, wanted = ours.models["a"], whole.models["a"]
    assert values(found) == close(values(wanted))
    assert (ours.baseline.guess, ours.baseline.metrics) == (0, close(whole.baseline.metrics))
    assert [(one.rate, one.lift) for one in found.deciles] == [
        close((d.rate, d.lift)) for d in wanted.deciles
    ]
    assert [one.observed.value for one in found.reliability] == close(
        [one.observed.value for one in wanted.reliability]
    )
    assert found.curves.net_benefit.model == close(wanted.curves.net_benefit.model)
    assert [pair.metric for pair in ours.comparisons] == [pair.metric for pair in whole.comparisons]
    assert [pair.difference for pair in ours.comparisons] == close([p.difference for p in whole.comparisons])
    for name, part in ours.slices["region"].items():
        assert values(part.models["a"]) == close(values(whole.slices["region"][name].models["a"]))
    for key in ("precision", "f1", "accuracy", "flagged_share"):
        assert threshold_slider(ours, found).shown[key] == threshold_slider(whole, wanted).shown[key]


def test_what_does_not_depend_on_the_mix_keeps_its_interval_and_its_test():
    options = dict(score={"a": SCORE, "b": RIVAL}, by={"region": REGION})
    ours, plain = (sy.evaluate(TRUTH, prevalence=share, **options).result for share in (0.01, None))
    assert ours.comparisons[0] == plain.comparisons[0]
    assert ours.support == [400, 400]
    for found, wanted in ((ours, plain), (ours.slices["region"]["north"], plain.slices["region"]["north"])):
        found, wanted = found.models["a"], wanted.models["a"]
        assert [key for key in found.metrics if found.metrics[key] == wanted.metrics[key]] == [
            key for key in found.metrics if key in MIX_FREE
        ]
        assert found.confusion == wanted.confusion


def test_batches_files_and_bins_are_restated_too(tmp_path):
    wanted = values(sy.evaluate(TRUTH, score=SCORE, prevalence=0.01).result.models["model"])
    batches = sum(sy.summarize(TRUTH[part], score=SCORE[part]) for part in np.split(np.arange(800), 4))
    pl.DataFrame({"y": TRUTH, "model": SCORE}).write_parquet(path := tmp_path / "rows.parquet")
    for report in (
        batches.report(prevalence=0.01),
        sy.evaluate("y", score="model", data=path, prevalence=0.01, bins=100_000),
    ):
        assert values(report.result.models["model"]) == close(wanted)
    coarse = sy.evaluate(TRUTH, score=SCORE, prevalence=0.01, bins=16)
    for key in ("log_loss", "brier", "average_precision"):
        assert coarse[key].low < wanted[key] < coarse[key].high


def test_the_gate_and_the_verdict_speak_of_the_population():
    counts = dict(tp=85, fn=15, fp=17, tn=83, require="f1>=0.7")
    assert sy.from_counts(**counts).passed
    report = sy.from_counts(**counts, prevalence=0.01)
    assert not report.passed
    assert report["f1"].value == close(2 * 0.0085 / (2 * 0.0085 + 0.0015 + 0.99 * 0.17))
    assert report["precision"].method == "koopman"
    assert "beats" not in report.verdict
    assert "83% of the rows right" in meanings(report.result, "model", "en")["accuracy"]


def test_one_class_cannot_be_restated():
    report = sy.evaluate([1] * 100, score=np.linspace(0.4, 1, 100), prevalence=0.1, require="precision>=0.5")
    assert not report.passed
    assert [
        key for key, one in report.result.models["model"].metrics.items() if not math.isnan(one.value)
    ] == [
        "balanced_accuracy",
        "recall",
    ]


def test_a_report_that_restated_only_some_figures_still_says_so(tmp_path):
    data = sy.evaluate(TRUTH, score=SCORE, prevalence=0.01).to_dict()
    assert data.pop("all_restated")
    (path := tmp_path / "old.json").write_text(json.dumps(data))
    result = sy.Report.load(path).result
    assert any("the other metrics are the sample's" in fact for fact in heading(result, "en"))
    assert meanings(result, "model", "en")["accuracy"].startswith("Of all 800 rows")
