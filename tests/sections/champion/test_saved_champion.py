"""A champion in a saved report is compared without pairing, and only where its figures mean the same."""

import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import steelyard as sy

pytestmark = pytest.mark.filterwarnings("error")

OF_0_1_0 = Path(__file__).parents[2] / "results" / "schema-1"


def scored(data, name="old", **options):
    return sy.evaluate("y", score=name, data=data, **options)


def wilson(hits, trials, z=1.7506861):
    """The one-sided 96% bounds, since rules against the champion take four fifths of the risk."""
    centre, half = hits + z * z / 2, z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    return (centre - half) / (trials + z * z), (centre + half) / (trials + z * z)


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
def test_the_bound_is_newcombes_whatever_the_saved_level(level, tmp_path):
    sy.from_counts(tp=170, fn=30, fp=50, tn=750, level=level).save(tmp_path / "last.json")
    rules = ["recall>=champion-0.05", "no_drop(recall)"]
    report = sy.from_counts(tp=328, fn=72, fp=90, tn=1510, champion=tmp_path / "last.json", require=rules)
    (new_low, new_high), (old_low, old_high) = wilson(328, 400), wilson(170, 200)
    # Only the interval's ends are saved, so one at another level is approximate.
    margin, fall = report.result.checks
    assert margin.bound == pytest.approx(-0.03 - math.hypot(0.82 - new_low, old_high - 0.85), abs=5e-4)
    assert fall.bound == pytest.approx(-0.03 + math.hypot(new_high - 0.82, 0.85 - old_low), abs=5e-4)
    assert (margin.passed, fall.passed) == (False, True)
    new, old = 2 * 328 / (2 * 328 + 72 + 90), 2 * 170 / (2 * 170 + 30 + 50)
    assert report.verdict.startswith(
        f"The model is behind the champion in “last.json” on the main measure ({new:.3f} against {old:.3f}),"
    )


def test_a_report_saved_by_0_1_0_can_be_the_champion():
    saved = sy.Report.load(OF_0_1_0 / "binary.json").result
    name, model = next(iter(saved.models.items()))
    truth = np.repeat(saved.labels, [10 * round(count) for count in saved.support])
    guesses = np.random.default_rng(0).random(len(truth))
    report = sy.evaluate(
        truth, score=guesses, positive=saved.positive, prevalence=saved.prevalence,
        champion=f"{OF_0_1_0 / 'binary.json'}:{name}", require="no_drop(roc_auc)",
    )  # fmt: skip
    assert not report.passed
    assert report.result.checks[0].value == pytest.approx(
        report["roc_auc"].value - model.metrics["roc_auc"].value
    )


def test_of_several_saved_models_one_must_be_named(week, tmp_path):
    last = scored(week(1), ["old", "worse"])
    last.save(path := tmp_path / "last.json")

    def champion(given, name="better"):
        return scored(week(), [name], champion=given).result.champion.name

    assert champion(f"{path}:worse") == champion((last, "worse")) == champion(last, "worse") == "worse"
    for given in (path, f"{path}:absent"):
        with pytest.raises(sy.InputError, match=r"holds 'old'.*'worse'.*last\.json:old"):
            champion(given)


@pytest.mark.parametrize(
    ("earlier", "message"),
    [
        (
            {"task": "regression", "pred": "old", "score": None},
            "another task: regression, and this one is binary",
        ),
        ({"positive": 0}, "another positive class: 0, and this one has 1"),
        ({"prevalence": 0.02}, "another population.*prevalence=0.02"),
        ({"weight": "better"}, "another population.*`weight=`"),
        ({"metrics": "recall"}, "lacks 'roc_auc'"),
        ({"interval": "none"}, "no interval"),
    ],
)
def test_a_report_that_means_something_else_is_refused_by_name(week, earlier, message):
    last = sy.evaluate("y", data=week(1), **{"score": "old"} | earlier)
    with pytest.raises(sy.InputError, match=message):
        scored(week(), champion=last, require="no_drop(roc_auc)")


def test_other_classes_are_refused_but_a_rare_one_may_be_absent():
    def report(classes, **options):
        truth = np.array(list(classes))
        return sy.evaluate(truth, pred=np.roll(truth, 5), **options)

    last = report("a" * 200 + "b" * 200 + "c" * 200 + "d")
    assert report("a" * 200 + "b" * 200 + "c" * 200, champion=last, require="no_drop(accuracy)").passed
    with pytest.raises(sy.InputError, match=r"another population.*'c'.*'e'"):
        report("a" * 200 + "b" * 200 + "e" * 200, champion=last)


def test_another_mix_of_classes_rules_out_only_what_moves_with_it(week):
    last, rare = scored(week(1)), week(positives=0.08)
    report = scored(rare, champion=last, require=["no_drop(roc_auc)", "no_drop(recall)"])
    assert report.passed
    assert report.result.champion.left_out["f1"] == "mix"
    assert "changed too much to compare" in report.to_markdown()
    with pytest.raises(sy.InputError, match=r"another population.*'precision'"):
        scored(rare, champion=last, require="no_drop(precision)")
    restated = scored(week(1), prevalence=0.1)
    assert scored(rare, champion=restated, prevalence=0.1, require="no_drop(precision)").passed


def test_what_a_weekly_pipeline_changes_is_accepted(week):
    last = scored(week(1, count=900), lang="zh", level=0.9, threshold=0.45, cluster=np.arange(900) // 2)
    data = week(positives=0.34)
    report = sy.evaluate(data["y"] == 1, score={"v2": data["better"]}, champion=last, require="no_drop(f1)")
    assert report.passed
    assert not report.result.champion.left_out


def test_another_scale_direction_or_set_of_quantiles_is_refused():
    rng = np.random.default_rng(0)
    truth, pred = rng.normal(size=300), rng.normal(size=300)
    with pytest.raises(sy.InputError, match="another scale"):
        sy.evaluate(100 * truth, pred=100 * pred, champion=sy.evaluate(truth, pred=pred))
    with pytest.raises(sy.InputError, match="higher_is_better"):
        sy.evaluate_scores(truth, champion=sy.evaluate_scores(pred, higher_is_better=False))
    last = sy.evaluate(truth, quantiles={0.25: pred - 1, 0.75: pred + 1})
    with pytest.raises(sy.InputError, match="other quantiles"):
        sy.evaluate(
            truth, quantiles={0.1: pred - 1, 0.9: pred + 1}, champion=last, require="no_drop(pinball)"
        )


def test_a_slice_that_the_saved_report_lacks_fails(week):
    data, rule = week(), "no_drop(roc_auc) in each region"
    data["region"][:300] = "west"
    report = scored(data, by="region", champion=scored(week(1), by="region"), require=rule)
    assert [check.doubt for check in report.result.checks] == [None, None, "no-champion"]
    assert not report.passed
    with pytest.raises(sy.InputError, match="no slices by 'region'"):
        scored(data, by="region", champion=scored(week(1)), require=rule)


def test_more_rows_cannot_make_up_for_a_small_saved_report(week):
    def check(saved_rows):
        last = scored(week(1, count=saved_rows))
        margin = last["roc_auc"].value - scored(week(count=300))["roc_auc"].value + 0.02
        return scored(week(count=300), champion=last, require=f"roc_auc>=champion{-margin:+f}").result.checks[
            0
        ]

    assert (check(100).outlook, check(100).rows_needed) == ("champion-rows", None)
    assert check(20_000).rows_needed > 300


def test_the_champions_file_is_never_written_over(week, command, tmp_path):
    scored(week(1)).save(last := tmp_path / "last.json")
    before = last.read_bytes()
    pl.DataFrame(week()).write_csv(rows := tmp_path / "rows.csv")
    flags = ["report", rows, "--truth", "y", "--champion", last, "--require", "no_drop(roc_auc)", "--score"]
    assert [command(*flags, name).code for name in ("better", "worse")] == [0, 1]
    assert command(*flags, "worse", "-o", last).code == 2
    assert last.read_bytes() == before
