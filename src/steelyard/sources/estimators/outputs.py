"""What a fitted model says of some rows, as the arguments of `evaluate`."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.rows.classes import Classes, tidy
from steelyard.rows.codes import factorize, recode
from steelyard.rows.column import Array, Label
from steelyard.rows.containers import as_column, is_sequence, plain
from steelyard.rows.inputs import by_text


class Output(NamedTuple):
    """`proba` has a column for each label in display order; a `margin` is a score that is cut at zero."""

    kind: Literal["pred", "proba", "score", "margin"]
    values: Array
    predicted: Array | None = None
    own_rule: bool = False
    """Whether `predicted` is not what the scores imply, as with a tuned threshold."""


def own_labels(model: Any) -> list[Label]:
    """The classes that a fitted model knows, in the order of its columns."""
    classes = getattr(model, "classes_", [])
    if any(map(is_sequence, classes)):
        raise InputError(
            "This model predicts several targets. Evaluate one target at a time with `evaluate`."
        )
    return [tidy(label) for label in map(plain, classes) if label is not None]


def estimator_type(model: Any) -> str | None:
    """Whether it is a "classifier" or a "regressor", where the model says."""
    if hasattr(model, "classes_"):
        return "classifier"
    if hasattr(model, "__sklearn_tags__"):
        kind: str | None = model.__sklearn_tags__().estimator_type
        return kind
    return "classifier" if hasattr(model, "predict_proba") else None


def check_model(name: str, model: Any) -> None:
    if isinstance(model, type):
        raise InputError(f"The model {name!r} is a class. Pass an instance, as in {model.__name__}().")
    if not any(hasattr(model, method) for method in ("predict_proba", "decision_function", "predict")):
        raise InputError(
            f"The model {name!r} has no predict_proba, decision_function or predict. "
            "If it holds predictions, pass them to `evaluate`."
        )


def output_of(name: str, model: Any, features: Any, classes: Classes | None) -> Output:
    """The richest output that the model has and the task can use."""
    try:
        output = _output(model, features, classes)
        if classes is None or not hasattr(model, "predict"):
            return output
        predicted = output.values if output.kind == "pred" else model.predict(features)
        return _with_decisions(name, output, predicted, classes)
    except AttributeError as error:
        # By name, since scikit-learn may be absent and other libraries have a class of their own.
        if type(error).__name__.endswith("NotFittedError"):
            raise InputError(f"The model {name!r} is not fitted. Fit it first, or pass `cv=5`.") from None
        raise


def _with_decisions(name: str, output: Output, predicted: Any, classes: Classes) -> Output:
    predicted = np.asarray(predicted).reshape(-1)
    codes, labels = factorize(as_column(predicted, f"the model {name!r}"))
    if unknown := [label for label in labels.values() if label not in classes.code_of]:
        raise InputError(
            f"The model {name!r} predicts {listing(unknown)}, but the classes are {listing(classes.labels)}. "
            "Recode its predictions and pass them to `evaluate`."
        )
    if output.kind == "pred":
        return output
    chosen = recode(codes, labels, classes.code_of)
    if output.kind == "proba":
        likelihood = output.values[np.arange(len(chosen)), np.argsort(classes.order)[chosen]]
        against = likelihood < output.values.max(axis=1)
    else:  # A score exactly on the usual threshold may go either way.
        lead = output.values - (0.5 if output.kind == "score" else 0)
        against = np.where(chosen == 1, lead < 0, lead > 0)
    return output._replace(predicted=predicted, own_rule=bool(against.any()))


def _probabilities(model: Any, features: Any, classes: Classes) -> Output:
    table, known = np.asarray(model.predict_proba(features)), own_labels(model)
    if table.shape[1:] != (len(known),):
        raise InputError(
            f"predict_proba gave the shape {table.shape}, but the model's classes_ are {listing(known)}, "
            "so its columns cannot be told apart. Pass them to `evaluate` as `proba=`."
        )
    full = np.zeros((len(table), len(classes.labels)), table.dtype)  # A class it never saw has no chance.
    full[:, [classes.code_of[label] for label in known]] = table
    if classes.positive is None:
        return Output("proba", full[:, classes.order])
    return Output("score", full[:, 1])


def _output(model: Any, features: Any, classes: Classes | None) -> Output:
    if classes is not None and hasattr(model, "predict_proba"):
        return _probabilities(model, features, classes)
    if classes is not None and classes.positive is not None and hasattr(model, "decision_function"):
        margin, known = np.asarray(model.decision_function(features)), own_labels(model)
        if len(known) == 2:  # The margin is that of the model's second class.
            return Output("margin", margin if known[1] == classes.positive else -margin)
    if not hasattr(model, "predict"):
        raise InputError(
            "This model has no predict. To use its scores, name the class to find in `positive=`."
        )
    return Output("pred", np.asarray(model.predict(features)))


def as_arguments(outputs: dict[str, Output], threshold: Any) -> dict[str, Any]:
    """`pred=`, `threshold=` and any `score=` or `proba=`, each by model."""
    given = (
        by_text(threshold, "threshold")
        if isinstance(threshold, Mapping)
        else dict.fromkeys(outputs, threshold)
    )
    cuts = {name: cut for name, cut in given.items() if cut is not None}
    pred: dict[str, Array | None] = dict.fromkeys(outputs)
    ranked = pred.copy()
    for name, output in outputs.items():
        if output.kind == "pred":
            pred[name] = output.values
            continue
        ranked[name] = output.values
        if output.own_rule and name not in cuts:  # It is judged by that rule, unless the user sets another.
            pred[name] = output.predicted
        elif output.kind == "margin":
            cuts.setdefault(name, 0.0)
    kinds = {output.kind for output in outputs.values()}
    scores = {} if kinds <= {"pred"} else {"proba" if "proba" in kinds else "score": ranked}
    return {"pred": pred, "threshold": cuts, **scores}
