import re
from dataclasses import replace
from pathlib import Path

import pytest

import steelyard as sy
from steelyard.render.findings import digest, message
from steelyard.results.result import Finding
from steelyard.sections.registry import SECTIONS
from steelyard.wording.words import entries

REASONS = [
    *("no-positives", "no-negatives", "none-flagged", "all-flagged", "no-false-positives"),
    *("no-true-negatives", "one-class", "one-prediction", "constant-truth"),
]
# Each finding's details, and what its message must show of them in either language.
FINDINGS = [
    ("accuracy-trap", {"accuracy": 0.99, "baseline": 0.985, "label": 1, "recall": 0.1}, "98.5%"),
    ("too-few-positives", {"label": 1, "count": 7}, "“left”"),
    ("reversed-score", {"auc": 0.25}, "0.250"),
    ("labels-as-scores", {}, "`pred=`"),
    ("rounded-scores", {}, ""),
    ("too-good", {"metric": "roc_auc", "value": 0.9996}, "0.9996"),
    ("miscalibrated", {"error": 0.12}, "0.120"),
    ("miscalibrated", {"error": 0.12, "slope": 0.5, "intercept": -1.0}, "-1.000"),
    (
        "weak-slice",
        {"column": "age", "slice": "old", "metric": "f1", "value": 0.4, "others": 0.8},
        "age = old",
    ),
    ("class-never-predicted", {"labels": [0, 1]}, "“stayed”"),
    *(("undefined-metric", {"metrics": ["f1", "roc_auc"], "reason": why}, "ROC AUC") for why in REASONS),
    ("undefined-metric", {"metrics": ["mape"], "reason": "zero-truth", "count": 1200}, "1,200"),
    ("undefined-metric", {"metrics": ["recall_macro"], "reason": "absent-classes", "labels": [1]}, "“left”"),
    ("biased-residuals", {"mean": -12.5}, "-12.50"),
    *(("uneven-residuals", {"ratio": 2.54, "larger": side}, "2.5") for side in ("high", "low")),
    ("clipped-probabilities", {"count": 31}, "31"),
    ("few-clusters", {"count": 8}, "8"),
    ("population-shift", {"psi": 0.31}, "0.310"),
    *(("left-out", {"what": what}, "") for what in ("comparisons", "restated", "unaligned", "undated")),
    ("binned-scores", {"bins": 65536, "bound": 0.00002}, "0.00002"),
    ("leaky-column", {"column": "refund", "metric": "roc_auc", "value": 1.0}, "“refund”"),
    ("repeated-rows", {"count": 40, "rows": 2000}, "2,000"),
]


@pytest.fixture(scope="module")
def result():
    models = {"a": [0, 1, 0, 0], "b": [0, 1, 1, 0]}
    return sy.evaluate([0, 1, 1, 0], pred=models, labels={0: "stayed", 1: "left"}).result


@pytest.mark.parametrize(("code", "details", "shown"), FINDINGS)
def test_each_finding_names_its_model_and_figures_and_says_what_to_do(result, lang, code, details, shown):
    text = message(Finding(code=code, model="b", details=details), result, lang)
    assert text.startswith("“b”")
    assert shown in text
    assert len(re.findall(r"\. |\.$|。", text)) >= 2


def test_every_code_is_documented():
    codes = {key.split(".")[0] for key in entries("findings")} - {"of_model"}
    codes |= {code for section in SECTIONS for code in section.wordings}
    page = (Path(__file__).parents[2] / "docs" / "findings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE)) == codes


@pytest.mark.parametrize("code", ["from-the-future", "too-good", "goal-unsupported"])
def test_an_unknown_code_or_missing_details_fall_back_on_the_stored_message(result, code):
    assert message(Finding(code=code, model="a", message="“a”: As saved."), result, "en") == "“a”: As saved."


def test_a_finding_that_models_share_is_said_once(result):
    shared = [Finding(code="labels-as-scores", model=name) for name in "ab"]
    ((code, text),) = digest(replace(result, findings=shared), "en")
    assert code == "labels-as-scores"
    assert text.startswith("“b” and “a”: The score")


def test_a_weighted_class_is_said_to_be_worth_its_effective_size():
    def said(lang, **options):
        truth = [1] * 4 + [0] * 50
        findings = sy.evaluate(truth, pred=truth, lang=lang, **options).findings
        return next(found.message for found in findings if found.code == "too-few-positives")

    weight = [3, 1, 1, 1] + [1] * 50
    assert "has 4 rows" in said("en")
    assert "has an effective sample size of 3," in said("en", weight=weight)
    assert "有效样本量只有 3，" in said("zh", weight=weight)
