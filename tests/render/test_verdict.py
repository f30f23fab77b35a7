import re
from dataclasses import replace

import numpy as np
import pytest

import steelyard as sy
from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.render.verdict import build_verdict, verdict
from steelyard.tasks.registry import METRICS, TASKS
from steelyard.wording.phrases import metric_name
from steelyard.wording.verdict import Line, Priority
from tests.fixtures import every_report
from tests.fixtures.wording import details


def test_every_result_has_a_whole_verdict(any_result, lang):
    text = verdict(any_result, lang)
    assert text.endswith("." if lang == "en" else "。")
    assert not re.search(r"\b(nan|None|inf)\b|[{}–]|  ", text)
    assert len(text.splitlines()) <= 4
    assert max(map(len, text.splitlines())) < 140


def jargon(result, lang):
    said = verdict(replace(result, checks=[]), lang)  # A gate repeats the user's own rule.
    names = "|".join(re.escape(metric_name(metric, lang)) for metric in METRICS.values())
    return re.findall(rf"(?<![a-z])(?:{names}|p|interval|置信)(?![a-z])", said)


def test_the_verdict_names_no_metric_and_no_p_value(any_result, lang):
    assert jargon(any_result, lang) == []


@pytest.mark.parametrize("task", every_report.TASKS)
@pytest.mark.parametrize(("models", "sections"), [(1, False), (5, False), (1, True), (2, True)])
def test_no_task_or_section_brings_jargon_into_the_verdict(task, models, sections, lang):
    assert jargon(every_report.report_of(task, models, sections).result, lang) == []


@pytest.mark.parametrize("options", [{"champion": "old"}, {"threshold": sy.Goal(cost_fp=1, cost_fn=5)}])
def test_a_champion_and_costs_bring_no_jargon_into_the_verdict(sample, options, lang):
    result = sample.result(score={"old": sample.score(1), "new": sample.score(2)}, **options)
    assert jargon(result, lang) == []


def test_the_most_important_lines_are_kept_and_the_rest_go_to_the_details(sample, monkeypatch):
    offered = [Line(priority, f"{priority.name}.") for priority in reversed(Priority)]
    monkeypatch.setattr(type(TASKS["binary"]), "verdict", lambda *_: ["A detail.", *offered])
    told = build_verdict(sample.result(score=sample.score(3)), "en")
    assert (told.headline, told.lines) == ("CHAMPION.", ["GATE.", "MONEY.", "PASSED."])
    assert told.details == "SERIOUS. COMPARISON. WEAKNESS. OUTCOME. NOTE. A detail."


def test_weaknesses_are_said_once_and_leave_room_for_the_outcome(sample, monkeypatch):
    offered = [*(Line(Priority.WEAKNESS, f"{name}.") for name in "AABCD"), Line(Priority.OUTCOME, "Finds.")]
    monkeypatch.setattr(type(TASKS["binary"]), "verdict", lambda *_: offered)
    told = build_verdict(sample.result(score=sample.score(3)), "en")
    assert (told.headline, told.lines, told.details) == ("Finds.", ["A.", "B.", "C."], "D.")


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (0.91, 0.97, "It is excellent at"),
        (0.85, 0.97, "It is good or better at"),
        (0.55, 0.97, "It is better than chance at"),
        (0.55, 0.65, "It is weak at"),
        (0.45, 0.99, "do not show that the model beats chance"),
    ],
)
def test_the_grade_follows_the_interval_not_the_point(sample, low, high, words):
    result = sample.result(score=sample.score(2))
    result.models["model"].metrics["roc_auc"] = Estimate(0.95, low, high)
    assert words in verdict(result, "en")


def test_there_is_no_grade_without_an_interval(sample):
    assert "likeliest" not in sample.result(score=sample.score(2), interval="none").verdict
    assert "but no grade" in sample.result(score=10 * sample.score(2), interval="none").verdict


def test_a_reversed_score_is_worse_than_chance(sample):
    assert "worse than chance at finding “ill”" in sample.result(score=sample.score(-2)).verdict


def test_the_accuracy_trap():
    truth, pred = ["normal"] * 990 + ["spam"] * 10, ["normal"] * 1000
    result = sy.evaluate(truth, pred=pred, positive="spam").result
    assert "finds none of “spam”" in result.verdict
    assert "no better than always guessing “normal”." in result.verdict
    assert "并不优于一律猜“normal”。" in verdict(result, "zh")


@pytest.mark.parametrize("options", [{"positive": "spam"}, {}])
def test_imbalanced_data_never_leads_with_accuracy(options):
    truth, pred = ["normal"] * 990 + ["spam"] * 10, ["normal"] * 998 + ["spam"] * 2
    text = sy.evaluate(truth, pred=pred, metrics=["accuracy"], **options).verdict
    assert text.startswith("The model misses most of “spam”: it finds only 20%.")


def test_a_bare_label_is_named_with_its_column_or_display_name():
    data = {"churn": [0, 1, 1, 0], "guess": [0, 1, 0, 0]}
    assert "“churn = 1”" in sy.evaluate("churn", pred="guess", data=data).verdict
    assert (
        "50% of “left”"
        in sy.evaluate("churn", pred="guess", data=data, labels={0: "stayed", 1: "left"}).verdict
    )


@pytest.mark.parametrize(
    ("p_adjusted", "words"),
    [
        (0.01, "“b” clearly beats “a”."),
        (0.06, "No clear winner: any lead of “b” over “a” could be chance; about 1,300 rows could"),
        (np.nan, "The 2 models were not tested"),
    ],
)
def test_a_model_is_named_the_better_only_on_the_adjusted_p(sample, p_adjusted, words):
    result = sample.result(score={"a": sample.score(1), "b": sample.score(3)})
    test = Comparison(
        a="a",
        b="b",
        metric="roc_auc",
        difference=-0.2,
        p=0.001,
        p_adjusted=p_adjusted,
        method="delong",
        rows_needed=1300,
    )
    told = build_verdict(replace(result, comparisons=[test]), "en")
    assert told.headline.startswith(words)
    assert ("on ROC AUC (DeLong test, adjusted p = 0.010)." in told.details) == (p_adjusted == 0.01)


def test_many_rivals_are_counted(sample):
    score = sample.score(2)
    alike = {f"m{at}": score for at in range(5)}
    assert "any lead of “m0” over the other 4 models could be chance" in sample.result(score=alike).verdict
    assert "clearly beats the other 5 models." in sample.result(score=alike | {"z": sample.score(5)}).verdict


def test_no_claim_without_comparisons(sample):
    result = sample.result(score={"a": sample.score(1), "b": sample.score(3)})
    assert "none is named the better" in verdict(replace(result, comparisons=[]), "en")


def test_the_lower_error_wins_and_is_set_against_the_mean(sample):
    truth, noise = sample.rng.normal(size=(2, 300))
    text = sy.evaluate(truth, pred={"far": truth + 2 * noise, "near": truth + noise / 3}).verdict
    assert text.startswith("“near” beats “far” on typical errors")
    assert f"by {abs(noise / 3).mean():.4f} on average.\nIt beats always guessing the average" in text
    assert sy.evaluate(truth, pred=truth + 2 * noise).verdict.startswith("The model is worse than always")


def test_a_goal_states_its_threshold_and_what_to_expect(sample):
    result = sample.result(score=sample.score(2), threshold=sy.Goal(min_recall=0.9))
    threshold = result.models["model"].threshold
    assert f"To find at least 90% of “ill”, flag rows with score >= {threshold.rounded!r}." in result.verdict
    assert f"should find about {threshold.expected['recall'].value:.0%}" in result.verdict
    told = build_verdict(result, "en").details
    assert "With 95% confidence, the threshold gives recall of at least 90%" in told
    assert f"On new rows, expect recall {threshold.expected['recall'].value:.3f}" in told


def test_an_unsupported_goal_is_not_promised():
    report = sy.evaluate([0, 1] * 20, score=np.linspace(0, 1, 40), threshold=sy.Goal(min_recall=0.95))
    assert "too few for a threshold that is sure to find at least 95%" in report.verdict
    assert "confidence" not in details(report)
    assert any("takes 59 positives, and there are 20" in finding.message for finding in report.findings)


def test_without_a_threshold_it_says_how_to_set_one(sample):
    assert "`threshold=`" in sample.result(score=10 * sample.score(2)).verdict


def test_precision_is_the_restated_one(sample):
    result = sample.result(score=sample.score(2), prevalence=0.01)
    precision = result.models["model"].metrics["precision"].value
    assert f"where 1% are positive, {100 * precision:.1f}".removesuffix(".0") in result.verdict


def test_weak_slices_and_failed_checks(sample):
    region = sample.rng.choice(["north", "south"], 600)
    score = np.where(region == "north", sample.score(0), sample.score(4))
    text = sample.result(score=score, by="region", data={"region": region}, require=["recall>=0.99"]).verdict
    assert text.startswith("Failed check: recall >= 0.99.")
    assert text.endswith("does worse on “region = north”.")


def test_precision_is_restated_where_the_metrics_leave_it_out(sample):
    result = sample.result(score=sample.score(2), prevalence=0.01, metrics=["recall"])
    assert "where 1% are positive" in result.verdict


def test_a_precision_that_cannot_be_restated_is_not_taken_for_no_flags():
    verdict = sy.evaluate([1, 1, 1, 1], pred=[1, 1, 1, 0], prevalence=0.1).verdict
    assert "finds 75% of class 1" in verdict
    assert "flags no row" not in verdict
    assert "flags no row" in sy.evaluate([1, 1, 0], pred=[0, 0, 0], prevalence=0.5).verdict


def test_accuracy_is_not_held_against_a_threshold_that_was_lowered_on_purpose():
    rng = np.random.default_rng(0)
    chance = 1 / (1 + np.exp(2 - 2.5 * rng.normal(size=3000)))
    truth = rng.random(3000) < chance
    assert "always guessing" in sy.evaluate(truth, score=chance).verdict
    assert "always guessing" not in sy.evaluate(truth, score=chance, threshold=0.1).verdict


def test_one_class_is_not_said_to_be_told_apart():
    assert sy.evaluate(["a"] * 50, pred=["a"] * 50).verdict == (
        "The model is right 100% of the time, which is no better than always guessing “a” (100%)."
    )


@pytest.mark.parametrize(
    "metric", ["mae", sy.MeanMetric("off", lambda truth, pred: abs(truth - pred), higher_is_better=False)]
)
def test_a_win_over_the_mean_is_claimed_only_for_squared_error(metric):
    truth = np.where(np.arange(3000) % 50, 0.5, 100.5)
    assert np.abs(truth - truth.mean()).mean() < 6 < truth.std()
    report = sy.evaluate(truth, pred=truth + 6, metrics=[metric])
    assert "beats always guessing the average when large errors count most" in report.verdict
    assert "优于一律猜平均值（大误差计得更重时）" in report.in_language("zh").verdict
    assert "large errors" not in sy.evaluate(truth, pred=truth + 6).verdict
