"""Files as well-known tools write them: the suggestion is right, or there is none."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit, softmax

from steelyard.sources.files import FileOptions
from steelyard.sources.suggest import suggest

ROWS = 400


def files(seed):
    """For each file, its columns and the right flags, which are empty where no command is safe."""
    r = np.random.default_rng(seed)
    ids, coin, noise = np.arange(ROWS), r.integers(0, 2, ROWS), r.normal(size=ROWS)
    sex = r.integers(0, 2, ROWS)
    p = expit(r.normal(2.4 * sex - 1.5, 0.8))
    y, flagged, confidence = (r.random(ROWS) < p) * 1, (p > 0.5) * 1, np.maximum(p, 1 - p)
    rival = expit(logit(p) + r.normal(0, 0.5, ROWS))
    no_yes, sentiment = np.array(["no", "yes"]), np.array(["NEGATIVE", "POSITIVE"])
    table = softmax(2 * r.normal(size=(ROWS, 3)), axis=1)
    kind, order = (table.cumsum(axis=1) < r.random((ROWS, 1))).sum(axis=1), np.argsort(-table)
    top, pets = order[:, 0], np.array(["cat", "dog", "fox"])
    price = r.gamma(4, 50, ROWS)
    fitted = price + r.normal(0, 30, ROWS)
    features = {"age": r.normal(40, 9, ROWS), "income": r.gamma(2, 900, ROWS), "owner": coin}
    days = np.datetime64("2024-01-01") + r.integers(0, 150, ROWS)
    many = r.integers(0, 100, ROWS)
    repeated = np.tile(np.arange(ROWS // 10), 10)

    def by_class(pattern, labels, values=table):
        return {pattern.format(label): values[:, at] for at, label in enumerate(labels)}

    # fmt: off
    return {
        "a prediction named class": (
            {"diagnosis": kind, "pred_class": top, **by_class("prob_{}", range(3))},
            "--truth diagnosis --pred pred_class --proba prob_0,prob_1,prob_2"),
        "text classes and numbered probabilities": (
            {"species": pets[kind], "pred_class": pets[top], **by_class("prob_{}", range(3))},
            "--truth species --pred pred_class"),
        "two dates": (
            {"actual_date": days.astype(str), "prediction_date": (days + coin).astype(str),
             "probability": p, "rained": y},
            "--truth rained --score probability"),
        "sex, which the score follows more closely": (
            {"sex": sex, "bad": y, "score": p}, "--truth bad --score score"),
        "an unrelated flag first": ({"urban": coin, "bad": y, "score": p}, "--truth bad --score score"),
        "a feature that drives the model": (
            {"smoker": sex, "died": y, "risk": p}, "--truth died --score risk"),
        "the same, with nothing to tell them apart": ({"smoker": sex, "died": y, "risk": 100 * p}, ""),
        "a credit score, higher for the good": (
            {"sex": sex, "bad": y, "score": (600 - 50 * logit(p)).round()},
            "--truth bad --score score --positive 0"),
        "top three": (
            {"label": pets[kind], **{f"top{k + 1}": pets[order[:, k]] for k in range(3)}},
            "--truth label --pred top1"),
        "top three with probabilities": (
            {"y": kind, "pred_3": order[:, 2], "pred_2": order[:, 1], "pred_1": top,
             "conf_1": table.max(axis=1)},
            "--truth y --pred pred_1"),
        "a logit and its probability": (
            {"y": y, "logit": logit(p), "prob": p.round(3)}, "--truth y --score prob"),
        "a class that no row has": (
            {"y": pets[kind % 2], **by_class("prob_{}", pets)},
            "--truth y --proba prob_cat,prob_dog,prob_fox"),
        "repeated cross-validation": (
            {"row_id": repeated, "fold": ids % 5, "truth": y[repeated], "prob": p[repeated] * 0.9},
            "--truth truth --score prob --cluster row_id --fold fold"),
        "visits of patients": (
            {"patient_id": ids // 4, "sepsis": y, "risk_score": p},
            "--truth sepsis --score risk_score --cluster patient_id"),
        "PyCaret 3": (
            {**features, "Purchase": no_yes[y], "prediction_label": no_yes[flagged],
             "prediction_score": confidence},
            "--truth Purchase --pred prediction_label"),
        "PyCaret 3, raw scores": (
            {**features, "churn": y, "prediction_label": flagged, "prediction_score_0": 1 - p,
             "prediction_score_1": p},
            "--truth churn --pred prediction_label --proba prediction_score_0,prediction_score_1"),
        "PyCaret 2": (
            {**features, "default": y, "Label": flagged, "Score": confidence},
            "--truth default --pred Label"),
        "PyCaret regression": (
            {**features, "charges": price, "prediction_label": fitted},
            "--truth charges --pred prediction_label"),
        "H2O": (
            {"predict": (p > 0.3) * 1, "p0": 1 - p, "p1": p, "CAPSULE": y},
            "--truth CAPSULE --pred predict --proba p0,p1"),
        "H2O, text classes": (
            {"predict": pets[top], **by_class("{}", pets), "animal": pets[kind]},
            "--truth animal --pred predict --proba cat,dog,fox"),
        "H2O without the truth": ({"predict": flagged, "p0": 1 - p, "p1": p}, ""),
        "tidymodels": (
            {".pred_class": no_yes[flagged], ".pred_no": 1 - p, ".pred_yes": p,
             "id": [f"Fold{at % 10:02}" for at in ids], ".row": ids + 1, "attrition": no_yes[y],
             ".config": ["Preprocessor1_Model1"] * ROWS},
            "--truth attrition --pred .pred_class --proba .pred_no,.pred_yes --fold id"),
        "tidymodels, with intervals": (
            {".pred": fitted, ".pred_lower": fitted - 60, ".pred_upper": fitted + 60,
             ".resid": price - fitted, "Sale_Price": price, **features},
            "--truth Sale_Price --pred .pred"),
        "tidymodels, tuning": (
            {".pred": fitted, ".row": ids % 200, "price": price,
             ".config": [f"Model{at // 200}" for at in ids]},
            ""),
        "caret": (
            {"pred": no_yes[flagged][repeated], "obs": no_yes[y][repeated], "no": 1 - p[repeated],
             "yes": p[repeated], "rowIndex": repeated, "Resample": [f"Fold1.Rep{at // 40}" for at in ids]},
            "--truth obs --pred pred --proba no,yes --cluster rowIndex"),
        "Spark": (
            {"label": y * 1.0, "rawPrediction": [f"[{-v},{v}]" for v in logit(p)],
             "probability": [f"[{1 - v},{v}]" for v in p], "prediction": flagged * 1.0},
            "--truth label --pred prediction"),
        "Spark, after StringIndexer": (
            {"species": pets[kind], "indexedLabel": kind * 1.0, "prediction": top * 1.0},
            "--truth indexedLabel --pred prediction"),
        "Kaggle, out of fold": (
            {"id": ids, "target": y, "kfold": ids % 5, "oof_lgbm": p, "oof_xgb": rival},
            "--truth target --score oof_lgbm --score oof_xgb --fold kfold"),
        "Kaggle, a submission": ({"PassengerId": ids, "Survived": flagged}, ""),
        "Kaggle, a submission with probabilities": ({"id": ids, "target": flagged, "probability": p}, ""),
        "Kaggle, a raw table": ({**features, "usage": r.random(ROWS), "target": y}, ""),
        "Hugging Face, a pipeline": (
            {"text": [f"review {at}" for at in ids], "label": sentiment[flagged], "score": confidence}, ""),
        "Hugging Face, a pipeline with the truth": (
            {"sentiment": sentiment[y], "label": sentiment[flagged], "score": confidence},
            "--truth sentiment --pred label"),
        "Hugging Face, a trainer": (
            {"label": y, "prediction": (logit(p) > 0) * 1, "logit_0": noise / 9 - logit(p) / 2,
             "logit_1": noise / 9 + logit(p) / 2},
            "--truth label --pred prediction --logits logit_0,logit_1"),
        "a hundred numbered classes": (
            {"target": many, "pred": np.where(p > 0.3, many, many[::-1]), "correct": (p > 0.3) * 1},
            "--truth target --pred pred --task multiclass"),
        "whole amounts": (
            {"units": (price / 10).round(), "forecast": (fitted / 10).round()},
            "--truth units --pred forecast --task regression"),
        "Prophet": (
            {"ds": days.astype(str), "yhat": fitted, "yhat_lower": fitted - 50, "yhat_upper": fitted + 50,
             "y": price},
            "--truth y --pred yhat"),
        "predictions on another scale": ({"price": price, "pred": np.log(price) + noise / 9}, ""),
        "two models of three classes": (
            {"y": pets[kind], **by_class("a_{}", pets), **by_class("b_{}", pets, table[::-1])},
            "--truth y --proba a=a_cat,a_dog,a_fox --proba b=b_cat,b_dog,b_fox"),
        "a feature named score": (
            {"credit_score": 700 - 20 * logit(rival), "default": y, "probability": p, "sample_weight": price},
            "--truth default --score probability --weight sample_weight"),
        "training and test rows": (
            {"split": np.where(ids < 300, "train", "test"), "y_true": y == 1, "y_prob": p},
            "--truth y_true --score y_prob --by split"),
        "a confusion matrix": (
            {"Prediction": list("abab"), "Reference": list("aabb"), "Freq": [40, 3, 5, 52]},
            "--truth Reference --pred Prediction --frequency Freq"),
        "two targets": (
            {"cat_true": y, "dog_true": coin, "cat_prob": p, "dog_prob": rival},
            "--truth cat_true,dog_true --score cat_prob,dog_prob --task multilabel"),
        "quantiles": (
            {"y": price, "pred_p10": fitted - 40, "pred_p50": fitted, "pred_p90": fitted + 40},
            "--truth y --quantiles 0.1=pred_p10,0.5=pred_p50,0.9=pred_p90"),
        "a simulation": ({"y": y, "true_prob": p, "pred_prob": rival}, "--truth y --score pred_prob"),
        "exam marks": ({"lunch": y, "math_score": 100 * p, "reading_score": 100 * rival}, ""),
        "two raters": ({"first": pets[kind], "second": pets[top]}, ""),
    }
    # fmt: on


def flags_for(path):
    suggestion = suggest([str(path)], FileOptions())
    return suggestion.arguments + [f"--positive={label}" for label in suggestion.positive_choices[:1]]


@pytest.mark.parametrize("name", files(0))
def test_the_suggestion_is_right_and_runs(name, tmp_path, command):
    for seed in range(3):
        columns, right = files(seed)[name]
        pl.DataFrame(columns).write_csv(path := tmp_path / f"{seed}.csv")
        flags = flags_for(path)
        assert " ".join(flags).replace("--positive=", "--positive ") == right
    if flags:
        assert command("report", path, *flags, "--interval", "none", "--json").json["models"]


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("hpc_cv", "--truth obs --pred pred --proba F,L,M,VF --fold Resample"),
        ("hr_turnover", "--truth turnover --score tree --score forest --score logistic"),
        ("two_class_example", "--truth truth --pred predicted --proba Class1,Class2"),
        ("solubility_test", "--truth solubility --pred prediction"),
        ("compas", ""),
        ("turnover_raw", ""),
        ("pathology", ""),
        ("asah", ""),
    ],
)
def test_published_files(shared_data, name, right):
    assert " ".join(flags_for(shared_data / f"{name}.csv")) == right


def test_a_truth_that_is_given_is_kept(command, tmp_path):
    pl.DataFrame(files(0)["two raters"][0]).write_csv(tmp_path / "t.csv")
    assert "--truth second --pred first\n" in command("report", tmp_path / "t.csv", "--truth", "second").out
