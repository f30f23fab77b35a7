"""`run=`: several training runs of each model on the same rows."""

import json

import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.special import expit, softmax
from sklearn import metrics

import steelyard as sy
from tests.fixtures.wording import details

LONG = {"model": "config", "run": "seed", "on": "id"}


def runs_of(skills, rows=400):
    """Each model has a run for each of its skills."""
    rng = np.random.default_rng(0)
    y, noise = rng.integers(2, size=rows), rng.normal(size=rows)
    return pl.concat(
        pl.DataFrame(
            {"config": name, "seed": seed, "id": np.arange(rows), "y": y, "site": np.arange(rows) % 4}
            | {"p": expit(skill * (y - 0.5) + noise + 0.1 * rng.normal(size=rows))}
        )
        for name, own in skills.items()
        for seed, skill in enumerate(own)
    )


TABLE = runs_of({"A": [1.0, 1.6, 0.7, 1.3, 1.9], "B": [1.2, 2.0, 1.0, 1.5, 1.7]})


def each_run(table, name, metric=metrics.roc_auc_score):
    return [metric(run["y"], run["p"]) for run in table.filter(config=name).partition_by("seed")]


def test_the_luck_of_seeds_is_no_win():
    report = sy.evaluate("y", score="p", data=TABLE.sample(fraction=1, shuffle=True, seed=0), **LONG)
    aucs = {name: each_run(TABLE, name) for name in "AB"}
    blind = sy.evaluate("y", score="p", data=TABLE.filter(seed=1), model="config", on="id")
    assert blind.result.comparisons[0].p < 0.001
    assert report.result.comparisons[0].p == pytest.approx(
        stats.ttest_ind(*aucs.values(), equal_var=False).pvalue, abs=0.01
    )
    for name, values in aucs.items():
        estimate = report[name, "roc_auc"]
        assert [run["roc_auc"] for run in report.result.models[name].runs.values()] == pytest.approx(values)
        assert estimate.value == pytest.approx(np.mean(values))
        assert report[name, "gini"].value == pytest.approx(2 * estimate.value - 1)
        assert estimate.low < stats.ttest_1samp(values, 0).confidence_interval().low
    assert (report.result.rows, report.result.predictions, report.result.clusters) == (400, 2000, None)


def test_a_real_difference_is_found_with_unlike_numbers_of_runs():
    table = runs_of({"A": [1.0, 1.1, 0.9], "B": [2.0, 2.1, 1.9, 2.0, 2.05], "C": [0.2]})
    report = sy.evaluate("y", score="p", data=table, **LONG)
    assert "beats" in report.verdict
    assert "only one run of “C”" in details(report)
    assert report["A", "log_loss"].value == pytest.approx(np.mean(each_run(table, "A", metrics.log_loss)))
    for test in report.result.comparisons:
        assert (test.p < 0.05) == (test.low > 0 or test.high < 0)


def test_copies_of_a_run_add_no_rows():
    one = TABLE.filter(config="A", seed=0)
    copies = pl.concat(one.with_columns(seed=seed) for seed in range(6))
    alone = sy.evaluate("y", score="p", data=one)
    repeated = sy.evaluate("y", score="p", data=copies, run="seed", on="id")
    for key in ("roc_auc", "accuracy", "log_loss"):
        assert [repeated[key].low, repeated[key].high] == pytest.approx(
            [alone[key].low, alone[key].high], abs=0.005
        )


@pytest.mark.parametrize("rule", ["roc_auc>=0.75", "gini>=0.5", "accuracy_gain>=0.15"])
def test_the_gate_allows_for_the_runs(rule):
    steady, unsteady = runs_of({"A": [1.5, 1.5, 1.5]}), runs_of({"A": [0.8, 1.5, 2.6]})
    assert sy.evaluate("y", score="p", data=steady, require=rule, **LONG).passed
    assert not sy.evaluate("y", score="p", data=unsteady, require=rule, **LONG).passed


def test_a_regression_with_weights_and_a_column_for_each_model():
    table = TABLE.filter(config="A").with_columns(
        y=pl.col("y") + 0.5, q=pl.col("p") * 2, w=pl.col("site") + 1
    )
    report = sy.evaluate("y", pred=["p", "q"], data=table, run="seed", on="id", weight="w", by="site")
    values = [
        metrics.root_mean_squared_error(run["y"], run["q"], sample_weight=run["w"])
        for run in table.partition_by("seed")
    ]
    assert report["q", "rmse"].value == pytest.approx(np.mean(values))
    assert {test.method for test in report.result.comparisons} == {"runs-t"}


def test_several_classes():
    rng = np.random.default_rng(0)
    y = np.tile(rng.integers(3, size=100), 3)
    proba, seeds = softmax(np.eye(3)[y] + rng.normal(size=(300, 3)), axis=1), np.arange(300) // 100
    report = sy.evaluate(y, proba=proba, run=seeds, on=np.arange(300) % 100)
    values = [metrics.f1_score(y[seeds == s], proba[seeds == s].argmax(1), average="macro") for s in range(3)]
    assert report["f1_macro"].value == pytest.approx(np.mean(values))


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": sy.Goal(min_recall=0.7)},
        {"threshold": sy.Goal(cost_fp=1, cost_fn=3)},
        {"prevalence": 0.1},
        {"interval": "none"},
        {"fairness": "site", "explore": ["site"], "cluster": "id"},
        {"fold": "site"},
    ],
)
def test_other_options_go_with_runs(options):
    report = sy.evaluate("y", score="p", data=TABLE, replicates=20, **LONG, **options)
    assert report["A", "roc_auc"].value == pytest.approx(np.mean(each_run(TABLE, "A")), abs=0.02)
    assert "By training run" in str(report)


def test_an_incomplete_row_is_dropped_from_every_run():
    table = TABLE.slice(1).with_columns(p=pl.when(pl.int_range(pl.len()) != 5).then("p"))
    with pytest.raises(sy.InputError, match="'A, run 0' lacks 1"):
        sy.evaluate("y", score="p", data=table, **LONG)
    report = sy.evaluate("y", score="p", data=table, missing="drop", **LONG)
    assert (report.result.rows, report.result.dropped) == (398, 2)
    complete = TABLE.filter(~pl.col("id").is_in([0, 6]))
    assert report["B", "roc_auc"].value == pytest.approx(np.mean(each_run(complete, "B")))


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE.filter(config="A"), {"model": None, "on": None}, "`run=` needs `on=`"),
        (TABLE.filter(seed=0), {}, "only one run"),
        (TABLE, {"model": None}, "A model and an id are repeated"),
        (TABLE.filter(pl.col("id") % 5 == pl.col("seed")), {}, "name them in `fold=`"),
        (TABLE, {"bins": 100}, "`run=` needs all the rows"),
        (TABLE, {"threshold": sy.Goal(budget=10)}, "as a share"),
        (TABLE.with_columns(part=pl.col("p") > 0.5), {"fold": "part"}, "splits the rows differently"),
    ],
)
def test_what_is_refused(table, options, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate("y", score="p", data=table, **LONG | options)


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        (TABLE, "--model config --on id --run seed"),
        (TABLE.filter(config="A").drop("config"), "--run seed --on id"),
        (TABLE.rename({"site": "fold"}), "--model config --on id --fold fold --run seed"),
        (TABLE.filter(config="A", seed=0).select("id", "y", "p", fold="site"), "--fold fold"),
        (
            TABLE.filter(config="A").select("id", "y", "p", fold=4 * pl.col("seed") + pl.col("site")),
            "--fold fold --on id",
        ),
    ],
)
def test_the_suggested_command_runs_and_its_report_reopens(table, flags, command, tmp_path):
    path, saved = str(tmp_path / "predictions.csv"), str(tmp_path / "report.json")
    table.write_csv(path)
    arguments = f"--truth y --score p {flags}"
    assert f"{path} {arguments}\n" in command("report", path).out
    ran = command("report", path, *arguments.split(), "--lang", "zh", "--json", "-o", saved)
    assert json.loads(ran.out)["rows"] == 400
    assert ("各次训练" if "--run" in flags else "交叉验证各折") in str(sy.Report.load(saved))


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_scored_answers(higher_is_better, command, tmp_path):
    table = TABLE.select("config", "seed", "id", correct=(pl.col("p") > 0.5) == pl.col("y"))
    report = sy.evaluate_scores("correct", data=table, higher_is_better=higher_is_better, **LONG)
    means = {
        name: [run["correct"].mean() for run in table.filter(config=name).partition_by("seed")]
        for name in "AB"
    }
    assert report["A", "mean"].value == pytest.approx(np.mean(means["A"]))
    assert report.result.comparisons[0].p >= stats.ttest_ind(*means.values(), equal_var=False).pvalue
    table.write_csv(path := str(tmp_path / "answers.csv"))
    arguments = "--score correct --model config --on id --run seed"
    assert f"{path} {arguments}\n" in command("scores", path).out
    assert "By training run" in command("scores", path, *arguments.split()).out


@pytest.mark.parametrize("option", ["run", "fold"])
def test_several_labels(option):
    rng = np.random.default_rng(0)
    y, parts = np.tile(rng.integers(2, size=(100, 4)), (3, 1)), np.arange(300) // 100
    score = expit(y - 0.5 + rng.normal(size=y.shape))
    given = {"run": parts, "on": np.arange(300) % 100} if option == "run" else {"fold": parts}
    report = sy.evaluate(y, score=score, task="multilabel", **given)
    values = [metrics.roc_auc_score(y[parts == part], score[parts == part]) for part in range(3)]
    assert report["roc_auc_macro"].value == pytest.approx(np.mean(values))
    assert f"By {'training run' if option == 'run' else 'fold'}" in str(report)


def test_quantiles():
    table = TABLE.with_columns(low=pl.col("p") - 0.5, high=pl.col("p") + 0.5)
    report = sy.evaluate("y", quantiles={0.1: "low", 0.9: "high"}, data=table, **LONG)
    values = [
        metrics.mean_pinball_loss(run["y"], run["high"], alpha=0.9)
        + metrics.mean_pinball_loss(run["y"], run["low"], alpha=0.1)
        for run in table.filter(config="B").partition_by("seed")
    ]
    assert report["B", "pinball"].value == pytest.approx(np.mean(values) / 2)
