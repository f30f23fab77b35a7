"""What `steelyard explain` asserts about metrics in general, tried on rows. Each test quotes its claim."""

import math
import re
from functools import cache

import numpy as np
import pytest
from scipy.special import expit, logit, softmax

import steelyard as sy
from steelyard.render.explain import explain

RNG = np.random.default_rng(0)
SCORE = expit(RNG.normal(0, 2, 20_000))
TRUTH = RNG.random(20_000) < SCORE
PROBA = softmax(RNG.normal(0, 2, (600, 3)), axis=1)
CLASSES = (RNG.random((600, 1)) > PROBA.cumsum(axis=1)).sum(axis=1)
AMOUNTS = RNG.lognormal(0, 1, 2000)


def counted(key, tp=8, fn=2, fp=12, tn=78, **options):
    """By default, on the counts of the examples."""
    return sy.from_counts(tp=tp, fn=fn, fp=fp, tn=tn, interval="none", **options)[key].value


def value(key, truth=TRUTH, **options):
    return sy.evaluate(truth, interval="none", **options)[key].value


def of_errors(key, truth, pred):
    return value(key, truth, pred=pred, task="regression", metrics=key)


def same(*values):
    return np.allclose(values, values[0])


def at_odds(key, said, true):
    """Where rows given each of the odds `said` turn out at the odds `true`."""
    score, counts = np.repeat([odds / (1 + odds) for odds in said], 2), [[1800, 1800 * odds] for odds in true]
    shares = np.array(counts) / np.sum(counts, axis=1, keepdims=True)
    return value(key, [0, 1] * len(said), score=score, weight=shares.ravel())


def shifted(key, by=0, slope=1):
    return value(key, score=expit(slope * logit(SCORE) + by))


def shift_of_halves():
    return value("psi", [0, 1] * 50, score=[1] * 70 + [2] * 30, reference=[1] * 50 + [2] * 50)


def kept_on_new_rows(key, **aim):
    chosen = sy.evaluate(TRUTH[:2000], score=SCORE[:2000], threshold=sy.Goal(**aim)).result.models["model"]
    return value(key, score=SCORE, threshold=chosen.threshold.value)


NOBODY, EVERYONE = {"tp": 0, "fn": 10, "fp": 0, "tn": 90}, {"tp": 10, "fn": 0, "fp": 90, "tn": 0}
RARE_CLASS_FAILS = {"truth": [0] * 500 + [1] * 495 + [2] * 5, "pred": [0] * 500 + [1] * 500}
OUTLIER = np.append(np.ones(99), 1000.0)
COSTS = {"threshold": sy.Goal(cost_fp=1, cost_fn=10), "frequency": [8, 2, 12, 78]}

CLAIMS = [
    ("accuracy", "Calling everyone healthy would score 0.90", lambda: counted("accuracy", **NOBODY) == 0.9),
    ("balanced_accuracy", "high while most flags are wrong", lambda: counted("precision") < 0.5),
    (
        "balanced_accuracy",
        "ignores how rare",
        lambda: same(counted("balanced_accuracy", fp=120, tn=780), 5 / 6),
    ),
    ("precision", "surest row can score 1", lambda: counted("precision", tp=1, fn=9, fp=0) == 1),
    ("precision", "falls where positives are rarer", lambda: counted("precision", prevalence=0.01) < 0.4),
    ("recall", "Flagging everyone scores 1", lambda: counted("recall", **EVERYONE) == 1),
    ("specificity", "Flagging nobody scores 1", lambda: counted("specificity", **NOBODY) == 1),
    ("specificity", "0.99 can leave most flags wrong", lambda: counted("precision", fp=100, tn=9900) < 0.5),
    ("npv", "clearing everyone would score 0.90", lambda: counted("npv", **NOBODY) == 0.9),
    ("fpr", "wrong, which is 0.6 here", lambda: same(1 - counted("precision"), 0.6)),
    ("fnr", "Flagging every row makes it 0", lambda: counted("fnr", metrics="fnr", **EVERYONE) == 0),
    ("f1", "ignores true negatives", lambda: counted("f1") == counted("f1", tn=7800)),
    ("f1", "changes with the class called positive", lambda: counted("f1") != counted("f1", 78, 12, 2, 8)),
    ("fbeta", "= 0.667", lambda: same(counted("f2", metrics="f2"), 2 / 3)),
    ("youden", "= 0.667", lambda: same(counted("recall") - counted("fpr"), 2 / 3)),
    ("mcc", "-1 is always wrong", lambda: same(counted("mcc", 0, 10, 90, 0), -1)),
    ("mcc", "0 is guessing", lambda: counted("mcc", 2, 8, 18, 72) == 0),
    ("mcc", "undefined when every prediction is the same", lambda: math.isnan(counted("mcc", **NOBODY))),
    ("kappa", "depends on the class shares", lambda: counted("kappa", fp=120, tn=780) < counted("kappa")),
    ("lr_positive", "does not depend on how common", lambda: same(counted("lr_positive", 80, 20), 6)),
    ("lr_negative", "can be 0 by luck", lambda: counted("lr_negative", 2, 0) == 0),
    (
        "f1_micro",
        "just the accuracy",
        lambda: same(
            *(
                value(key, CLASSES, proba=PROBA)
                for key in ("accuracy", "f1_micro", "precision_micro", "recall_micro")
            )
        ),
    ),
    ("f1_weighted", "a rare class can fail unseen", lambda: value("f1_weighted", **RARE_CLASS_FAILS) > 0.99),
    ("multiclass", "shows a failing rare class", lambda: value("f1_macro", **RARE_CLASS_FAILS) < 0.7),
    (
        "roc_auc",
        "says nothing of whether the probabilities",
        lambda: same(shifted("roc_auc"), shifted("roc_auc", 3)),
    ),
    (
        "roc_auc",
        "high while most flags are wrong",
        lambda: value("precision", score=SCORE, prevalence=0.01) < 0.5,
    ),
    (
        "average_precision",
        "Guessing scores the share",
        lambda: same(value("average_precision", score=0 * SCORE), TRUTH.mean()),
    ),
    (
        "roc_auc_ovo",
        "does not depend on the class shares",
        lambda: same(
            *(value("roc_auc_ovo", CLASSES, proba=PROBA, weight=scale**CLASSES) for scale in (1, 5))
        ),
    ),
    (
        "ks",
        "small samples overstate it",
        lambda: (
            np.mean([value("ks", TRUTH[at::500], score=SCORE[at::500]) for at in range(40)]) > shifted("ks")
        ),
    ),
    (
        "log_loss",
        "outweigh all the others",
        lambda: value("log_loss", [0, 1] * 10, score=[1] + [0.5] * 19) > 2 * math.log(2),
    ),
    ("brier", "scores 0.0099", lambda: same(value("brier", [1] + [0] * 99, score=[0.01] * 100), 0.0099)),
    (
        "gini",
        "guessing scores 0",
        lambda: (value("gini", score=0 * SCORE), value("gini", score=1.0 * TRUTH)) == (0, 1),
    ),
    ("psi", "= 0.169", lambda: round(shift_of_halves(), 3) == 0.169),
    ("cost", "= 0.32", lambda: same(value("cost", [1, 1, 0, 0], score=[1, 0, 1, 0], **COSTS), 0.32)),
    ("accuracy_gain", "can fall below 0", lambda: counted("accuracy_gain") < 0),
    (
        "calibration_error",
        "= 0.15",
        lambda: same(at_odds("calibration_error", [1 / 4, 4], [3 / 7, 3 / 2]), 0.15),
    ),
    (
        "calibration_error",
        "overall rate scores 0",
        lambda: same(value("calibration_error", score=0 * SCORE + TRUTH.mean()), 0),
    ),
    ("calibration_slope", "= 0.5", lambda: same(at_odds("calibration_slope", [1 / 9, 9], [1 / 3, 3]), 0.5)),
    (
        "calibration_slope",
        "less is overconfident",
        lambda: shifted("calibration_slope", slope=2) < 1 < shifted("calibration_slope", slope=0.5),
    ),
    (
        "calibration_slope",
        "can be 1 while every",
        lambda: same(at_odds("calibration_slope", [1, 4], [0.5, 2]), 1),
    ),
    (
        "calibration_intercept",
        "= -0.693",
        lambda: same(at_odds("calibration_intercept", [1, 4], [0.5, 2]), -math.log(2)),
    ),
    (
        "calibration_in_the_large",
        "= -0.693",
        lambda: same(at_odds("calibration_in_the_large", [1, 4], [0.5, 2]), -math.log(2)),
    ),
    (
        "calibration_in_the_large",
        "less overstates",
        lambda: shifted("calibration_in_the_large", 1) < 0 < shifted("calibration_in_the_large", -1),
    ),
    (
        "observed_expected",
        "less overstates",
        lambda: shifted("observed_expected", 1) < 1 < shifted("observed_expected", -1),
    ),
    (
        "observed_expected",
        "two ends can cancel",
        lambda: same(at_odds("observed_expected", [1 / 9, 9], [1, 1]), 1),
    ),
    (
        "mae",
        "Outliers move it less than RMSE",
        lambda: of_errors("mae", OUTLIER, 0 * OUTLIER) < of_errors("rmse", OUTLIER, 0 * OUTLIER),
    ),
    (
        "r2",
        "0 is always guessing the mean",
        lambda: same(of_errors("r2", AMOUNTS, 0 * AMOUNTS + AMOUNTS.mean()), 0),
    ),
    (
        "r2",
        "higher where the truth varies more",
        lambda: of_errors("r2", 3 * AMOUNTS, 3 * AMOUNTS + 1) > of_errors("r2", AMOUNTS, AMOUNTS + 1),
    ),
    ("mape", "a zero leaves it undefined", lambda: math.isnan(of_errors("mape", [0, 1], [1, 1]))),
    (
        "mape",
        "favours models that predict too low",
        lambda: of_errors("mape", AMOUNTS, 0 * AMOUNTS + 0.5) < of_errors("mape", AMOUNTS, 0 * AMOUNTS + 1),
    ),
    ("wape", "allows truths of zero", lambda: of_errors("wape", [0, 2], [1, 2]) == 0.5),
    ("smape", "scores the worst value", lambda: of_errors("smape", [0, 0], [1e-9, 5]) == 2),
    ("rmsle", "undefined for values of -1 or less", lambda: math.isnan(of_errors("rmsle", [-1, 2], [1, 2]))),
    (
        "median_absolute_error",
        "blind to the worse half",
        lambda: of_errors("median_absolute_error", OUTLIER, 0 * OUTLIER) == 1,
    ),
    ("mean_residual", "above 0 they run low", lambda: value("mean_residual", AMOUNTS, pred=AMOUNTS - 1) > 0),
    (
        "top_5_accuracy",
        "five or fewer it is always 1",
        lambda: value("top_5_accuracy", CLASSES, proba=PROBA, metrics="top_5_accuracy") == 1,
    ),
    ("rare", "a class of 1% scores 99%", lambda: counted("accuracy", 0, 1, 0, 99) == 0.99),
    ("misses", "keeps that recall on new rows", lambda: kept_on_new_rows("recall", min_recall=0.9) >= 0.9),
    ("false-alarms", "keeps that precision", lambda: kept_on_new_rows("precision", min_precision=0.9) >= 0.9),
    ("clearing", "keeps specificity at 95%", lambda: kept_on_new_rows("specificity", max_fpr=0.05) >= 0.95),
    (
        "threshold",
        "Lowering it finds more",
        lambda: all(value(key, score=SCORE, threshold=0.3) > shifted(key) for key in ("recall", "fpr")),
    ),
    ("threshold", "when score >= threshold", lambda: value("recall", [0, 1], score=[0.1, 0.5]) == 1),
]


@cache
def text(topic, lang):
    return " ".join(explain(topic, lang).split())


@pytest.mark.parametrize(("topic", "quoted", "holds"), CLAIMS, ids=[f"{one[0]}: {one[1]}" for one in CLAIMS])
def test_the_claim_is_made_and_holds(topic, quoted, holds):
    assert quoted in text(topic, "en")
    assert holds()


@pytest.mark.parametrize("topic", sorted({topic for topic, _, _ in CLAIMS}))
def test_chinese_gives_the_same_decimal_figures(topic):
    english, chinese = (set(re.findall(r"\d+\.\d+", text(topic, lang))) for lang in ("en", "zh"))
    assert english == chinese
    assert "{" not in text(topic, "en") + text(topic, "zh")
