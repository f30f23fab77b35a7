"""Published figures and other tools' values, on real predictions."""

import json
import re

import polars as pl
import pytest

import steelyard as sy
from steelyard.tasks.registry import TASKS

JOBS = {
    "hr_turnover.csv": dict(truth="turnover", score=["tree", "forest", "logistic"]),
    "asah.csv": dict(truth="outcome", score=["s100b", "ndka", "wfns"], positive="Poor"),
    "two_class_example.csv": dict(truth="truth", pred="predicted", score="Class1", positive="Class1"),
    "hpc_cv.csv": dict(truth="obs", pred="pred", proba=["VF", "F", "M", "L"], labels=["VF", "F", "M", "L"]),
    "solubility_test.csv": dict(truth="solubility", pred="prediction"),
    "pathology.csv": dict(truth="pathology", pred="scan", positive="abnorm"),
}
# Figures that a report does not give; pairs of models and prevalence have tests of their own.
ELSEWHERE = re.compile(
    r"_vs_|_at_prevalence|_weighted$(?<!precision_weighted)(?<!recall_weighted)(?<!f1_weighted)|folds|average_precision_macro|squared_correlation"
)


def figures(auto, delong):
    """A report's numbers under the names that the reference file uses."""
    found = {"n": auto.result.rows}
    for name, model in auto.result.models.items():
        own = {
            key.replace("_ovr", "_ovr_macro").replace("_ovo", "_ovo_macro"): e.value
            for key, e in model.metrics.items()
        }
        own |= {f"{key}_wilson_ci95": [e.low, e.high] for key, e in model.metrics.items()}
        if "brier" in own:
            own["brier_halved"] = own["brier"] / 2
        if "roc_auc" in own:
            se, plain = auto[name, "roc_auc"].se, delong[name, "roc_auc"]
            own |= {
                "roc_auc_delong_se": se,
                "roc_auc_delong_var": se**2,
                "roc_auc_delong_ci95": [plain.low, plain.high],
            }
        if model.confusion:
            own["confusion_matrix"] = model.confusion.counts
            if auto.result.task == "binary":
                yes = model.confusion.labels.index(auto.result.positive)
                cells = {
                    "tp": (yes, yes),
                    "fp": (1 - yes, yes),
                    "fn": (yes, 1 - yes),
                    "tn": (1 - yes, 1 - yes),
                }
                own |= {cell: model.confusion.counts[row][column] for cell, (row, column) in cells.items()}
        prefix = f"{name}." if len(auto.result.models) > 1 else ""
        found |= {prefix + key: value for key, value in own.items()}
    return found


@pytest.mark.parametrize("file", JOBS)
def test_every_reference_value_is_matched(shared_data, file):
    expected = json.loads((shared_data / "expected.json").read_text())[file]["values"]
    found = figures(
        *(sy.evaluate(**JOBS[file], data=shared_data / file, interval=how) for how in ("auto", "delong"))
    )
    for key, by_source in expected.items():
        if ELSEWHERE.search(key):
            continue
        for source, value in by_source.items():
            if key == "confusion_matrix":
                assert found[key] == value
                continue
            printed = (
                len(str(value).partition(".")[2]) if isinstance(value, float) and "tests" in source else 0
            )
            assert found[key] == pytest.approx(value, abs=10.0**-printed if 4 < printed < 10 else 1e-9), (
                key,
                source,
            )


def test_hand_till_on_five_folds(shared_data):
    folds = pl.read_csv(shared_data / "hpc_cv.csv").filter(pl.col("Resample") >= "Fold06")
    report = sy.evaluate("obs", proba=["VF", "F", "M", "L"], data=folds)
    assert report["roc_auc_ovo"].value == pytest.approx(0.827387699597311, abs=1e-9)


def test_the_reference_jobs_reach_every_metric(shared_data):
    reports = [sy.evaluate(**job, data=shared_data / file) for file, job in JOBS.items()]
    assert {report.result.task for report in reports} == {"binary", "multiclass", "regression"}
    assert {
        key for report in reports for model in report.result.models.values() for key in model.metrics
    } == {
        metric.key
        for task in {report.result.task for report in reports}
        for metric in TASKS[task].metrics.everyday
    }
