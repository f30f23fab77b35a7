import re
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len

import steelyard as sy
from steelyard.families.metric import Definition
from steelyard.render.explain import explain, metric_key
from steelyard.tasks.registry import METRICS, built_in
from steelyard.wording.phrases import metric_words
from steelyard.wording.words import entries


@pytest.mark.parametrize(
    ("key", "names"),
    [
        ("recall", ["查全率", "灵敏度", "召回率", "sensitivity", "TPR", "recall_score"]),
        ("precision", ["查准率", "精准率", "PPV"]),
        ("specificity", ["特异度", "tnr"]),
        ("fpr", ["假正率", "假阳性率", "false-positive-rate"]),
        ("roc_auc", ["AUC", "ROC AUC", "roc_auc_score"]),
        ("r2", ["R²", "决定系数"]),
        ("lr_positive", ["LR+"]),
        ("lr_negative", ["LR-"]),
        ("f1_macro", ["macro F1", "宏平均F1"]),
        (None, ["fraud", "", "nonsense"]),
    ],
)
def test_a_metric_goes_by_any_of_its_names(key, names):
    assert {metric_key(name) for name in names} == {key}


def test_no_alias_is_taken_by_another_topic():
    named = [(name.split(".")[1], entry) for name, entry in entries("aliases").items()]
    for file in ("situations", "terms", "finding_codes"):
        named += [(name.split(".")[0], entry) for name, entry in entries(file).items() if "aliases" in name]
    for key, entry in named:
        topic = explain(key, "en")
        for alias in ", ".join(entry.values()).split(", "):
            assert explain(alias, "en") == topic, alias


def test_every_listed_topic_is_explained_within_80_columns(lang):
    topics = re.findall(r"^  (\S+)", explain(None, lang), re.MULTILINE)
    assert set(METRICS) <= set(topics)
    for topic in [None, *topics]:
        assert max(map(cell_len, explain(topic, lang).splitlines())) <= 80


@pytest.mark.parametrize(
    ("metric", "situations"),
    [
        ("recall", ["screening", "fraud", "intrusion", "defects", "欺诈"]),
        ("precision", ["spam", "adverts", "search", "blocking"]),
        ("specificity", ["healthy", "legitimate"]),
        ("F1", ["both-errors", "balanced", "rare"]),
        ("ROC AUC", ["comparing"]),
        ("log loss", ["probabilities"]),
        ("macro", ["many classes"]),
        ("RMSE", ["regression"]),
    ],
)
def test_a_situation_names_the_metric_to_watch(metric, situations):
    assert all(metric in " ".join(explain(name, "en").split()) for name in situations)


def test_an_unknown_topic_suggests_near_ones():
    with pytest.raises(sy.InputError, match="Did you mean recall"):
        explain("recal", "en")
    with pytest.raises(sy.InputError, match="召回率"):
        explain("召回", "zh")


def test_options_become_flags():
    assert "`--min-recall 0.9`" in explain("fraud", "en", flags=True)


def test_each_example_ends_on_the_value_that_a_report_gives(lang):
    truth, pred = np.divmod(np.repeat(np.arange(9), [10, 2, 0, 1, 3, 2, 0, 1, 1]), 3)
    reports = [
        sy.evaluate([["a", "b"], ["c"]], pred=[["a"], ["c"]], task="multilabel"),
        sy.evaluate(
            [[1, 1], [1, 1], [0, 0], [0, 0]],
            score=[[4, 4], [3, 2], [2, 3], [1, 1]],
            task="multilabel",
        ),
        sy.evaluate([10, 20, 30, 40], pred=[12, 18, 30, 32], task="regression"),
        sy.evaluate([10, 20], quantiles={0.1: [8, 10], 0.9: [14, 18]}),
        sy.evaluate(truth, pred=pred),
        sy.evaluate_scores([1, 1, 0, 1, 0], on=[1, 1, 1, 1, 2]),
        sy.evaluate([1, 1, 0, 0, 0], score=[0.9, 0.4, 0.6, 0.2, 0.1]),
        sy.from_counts(tp=8, fn=2, fp=12, tn=78),
        sy.from_counts(tp=8, fn=2, fp=12, tn=78, metrics=["fnr", "selection_rate", "f2"]),
        sy.evaluate(
            [1, 1, 0, 0, 0],
            score=[0.9, 0.4, 0.6, 0.2, 0.1],
            metrics=[key for key in METRICS if "_0." in key and "pinball" not in key],
        ),
        sy.evaluate(
            [10, 20, 30, 40], pred=[12, 18, 30, 32], task="regression", metrics=["wape", "smape", "rmsle"]
        ),
        sy.evaluate([1, 2, 3, 3], pred=[1, 3, 3, 2], metrics=["kappa_linear", "kappa_quadratic"]),
        sy.evaluate(
            [0, 2, 4, 7],
            proba=[[(8 - at) / 36 for at in range(8)]] * 4,
            labels=range(8),
            metrics="top_5_accuracy",
        ),
    ]
    values = {}
    for report in reports:
        model = report.result.models["model"]
        values |= model.metrics | model.diagnostics if len(model.metrics) > 5 else model.metrics
    keys = {*METRICS, "gini", "accuracy_gain", "mean_residual"} - {"roc_auc_ovr", "roc_auc_ovo"}
    for key in keys:
        stated = entries("explain")[f"metric.{metric_words(built_in(key) or Definition(key))[0]}.example"][
            lang
        ].rpartition("= ")[2]
        assert stated == f"{values[key].value:.3g}", key


def test_every_metric_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text(encoding="utf-8")
    assert set(METRICS) <= set(re.findall(r"`([\w.]+)`", page))
