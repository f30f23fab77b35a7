import math
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import steelyard as sy

NAMES = [
    "tree",
    "Tree",
    "a/b",
    "a_b",
    "a|b",
    "a_b_2",
    "..",
    ".",
    "",
    " x. ",
    "模型（新）",
    "长" * 300,
    "长" * 301,
    "😀",
]
TRUTH = np.arange(40) % 2


def oddly_named():
    rng = np.random.default_rng(0)
    own = [sy.CountMetric("f1_low", lambda tp, fp, fn, tn: tp / (tp + fp + fn + tn))]
    return sy.evaluate(TRUTH, score={name: rng.random(40) for name in NAMES}, metrics=["f1", *own])


def test_the_keys_name_the_model_the_metric_and_the_bound():
    report = sy.evaluate(TRUTH, score={"tree": np.arange(40) / 100})
    flat, auc = report.to_flat_dict(), report["roc_auc"]
    assert [flat[f"tree/roc_auc{end}"] for end in ("", "_low", "_high")] == [auc.value, auc.low, auc.high]
    assert (flat["tree/threshold"], flat["tree/gini"]) == (0.5, report["gini"].value)
    assert math.isnan(report["precision"].value)
    assert "tree/precision" not in flat
    assert all(type(value) is float and math.isfinite(value) for value in flat.values())


def test_no_figure_is_lost_to_a_name_like_its_own():
    report = oddly_named()
    flat = report.to_flat_dict()
    assert len({key.casefold() for key in flat}) == len(flat)
    assert [value for key, value in flat.items() if key.endswith("/f1")] == [
        report[name, "f1"].value for name in NAMES
    ]
    assert flat["a_b/f1_low"] == report["a_b", "f1_low"].value
    assert flat["a_b_2/f1_low_2"] == report["a_b_2", "f1"].low


@pytest.mark.skipif(not find_spec("mlflow"), reason="MLflow is not installed")
def test_the_manuals_recipe_fills_a_real_store(tmp_path, monkeypatch):
    from docs.refresh import run_examples

    monkeypatch.chdir(tmp_path)
    run_examples((Path(__file__).parents[2] / "docs" / "exporting.md").read_text("utf-8"))
    import mlflow

    run = mlflow.get_run(mlflow.last_active_run().info.run_id)
    folder = Path(mlflow.artifacts.download_artifacts(run_id=run.info.run_id, dst_path=tmp_path / "back"))
    report = sy.Report.load(folder / "report.json")
    assert run.data.metrics == report.to_flat_dict()
    assert run.data.metrics["tree/roc_auc_low"] == report["tree", "roc_auc"].low
    assert (folder / "report.html").read_text("utf-8").rstrip().endswith("</html>")

    flat = oddly_named().to_flat_dict()
    with mlflow.start_run() as run:
        mlflow.log_metrics(flat)
    assert mlflow.get_run(run.info.run_id).data.metrics == flat
