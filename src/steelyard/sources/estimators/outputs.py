"""What a fitted model says of some rows, as the arguments of `evaluate`."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from steelyard.errors import InputError, listing
from steelyard.messages import Message
from steelyard.rows.classes import Classes, tidy
from steelyard.rows.codes import factorize, recode
from steelyard.rows.column import Array, Label
from steelyard.rows.containers import as_column
from steelyard.rows.fitted import SCORE_METHODS, classes_of, score_for
from steelyard.rows.inputs import by_text
from steelyard.rows.scalars import is_sequence, plain

_USUAL_THRESHOLDS = {"score": 0.5, "margin": 0.0}


class Output(NamedTuple):
    """A model's scores for some rows, and what its `predict` gives. Either may be missing.

    A "proba" has a column for each label in display order. A "score" is the positive class's probability,
    and a "margin" is its value of `decision_function`. `follows_threshold` says that flagging the scores
    from the usual threshold up gives `predicted` in every row.
    """

    kind: Literal["proba", "score", "margin"] | None = None
    scores: Array | None = None
    predicted: Array | None = None
    follows_threshold: bool = False


def own_labels(model: Any) -> list[Label]:
    """The labels of the classes that a fitted model knows, in the order of its columns."""
    classes = classes_of(model)
    if any(map(is_sequence, classes)):
        raise InputError(
            "This model predicts several targets. Evaluate one target at a time with `evaluate`."
        )
    return [tidy(label) for label in map(plain, classes) if label is not None]


def check_model(name: str, model: Any) -> None:
    """Refuse what is not an instance of a model that can predict."""
    if isinstance(model, type):
        raise InputError(
            "The model {name!r} is a class. Pass an instance, as in {model}().",
            name=name,
            model=model.__name__,
        )
    if not any(hasattr(model, method) for method in (*SCORE_METHODS, "predict")):
        raise InputError(
            "The model {name!r} has no predict_proba, decision_function or predict. If it holds "
            "predictions, pass them to `evaluate`.",
            name=name,
        )


def output_of(name: str, model: Any, features: Any, classes: Classes | None) -> Output:
    """The model's predictions, and the most informative scores that it has and the task can use."""
    try:
        output = Output() if classes is None else _scores(model, features, classes)
        predicted = np.asarray(model.predict(features)) if hasattr(model, "predict") else None
    except AttributeError as error:
        # By name, since scikit-learn may be absent and other libraries have a class of their own.
        if type(error).__name__.endswith("NotFittedError"):
            raise InputError(
                "The model {name!r} is not fitted. Fit it first, or pass `cv=5`.", name=name
            ) from None
        raise
    if predicted is None:
        if output.scores is None:
            raise InputError(
                "This model has no predict. To use its scores, name the class to find in `positive=`."
            )
        return output._replace(follows_threshold=True)
    if classes is None:
        return Output(predicted=predicted)
    codes = _class_codes(name, predicted, classes)
    usual = _USUAL_THRESHOLDS.get(output.kind or "")
    follows = (
        usual is not None and output.scores is not None and np.array_equal(output.scores >= usual, codes)
    )
    return output._replace(predicted=predicted.ravel(), follows_threshold=follows)


def _class_codes(name: str, predicted: Array, classes: Classes) -> Array:
    codes, labels = factorize(as_column(predicted, Message("the model {name!r}", name=name)))
    if unknown := [label for label in labels.values() if label not in classes.code_of]:
        raise InputError(
            "The model {name!r} predicts {unknown}, but the classes are {labels}. Recode its predictions "
            "and pass them to `evaluate`.",
            name=name,
            unknown=listing(unknown),
            labels=listing(classes.labels),
        )
    return recode(codes, labels, classes.code_of)


def _scores(model: Any, features: Any, classes: Classes) -> Output:
    if hasattr(model, "predict_proba"):
        return _probabilities(model, features, classes)
    if classes.positive is not None and hasattr(model, "decision_function"):
        margins, known = model.decision_function(features), own_labels(model)
        if len(known) == 2:
            return Output("margin", score_for(margins, known.index(classes.positive)))
    return Output()


def _probabilities(model: Any, features: Any, classes: Classes) -> Output:
    table, known = np.asarray(model.predict_proba(features)), own_labels(model)
    if table.shape[1:] != (len(known),):
        raise InputError(
            "predict_proba gave the shape {shape}, but the model's classes_ are {known}, so its columns "
            "cannot be told apart. Pass them to `evaluate` as `proba=`.",
            shape=table.shape,
            known=listing(known),
        )
    full = np.zeros((len(table), len(classes.labels)), table.dtype)  # A class it never saw has no chance.
    full[:, [classes.code_of[label] for label in known]] = table
    if classes.positive is None:
        return Output("proba", full[:, classes.order])
    return Output("score", score_for(full, 1))


def as_arguments(
    outputs: dict[str, Output], threshold: Any, least_cost: bool, lower_is_positive: bool
) -> dict[str, Any]:
    """The arguments `pred=`, `threshold=` and any `score=` or `proba=`, each as a dict by model.

    A model's counts are those of its `predict`, unless the user gives it a threshold or leaves that to the
    `least_cost`. Where the usual threshold gives the same counts it is used, so that the report can show it.
    """
    given = (
        by_text(threshold, "threshold")
        if isinstance(threshold, Mapping)
        else dict.fromkeys(outputs, threshold)
    )
    cuts = {name: cut for name, cut in given.items() if cut is not None}
    for name, output in outputs.items():
        if (
            output.follows_threshold
            and output.kind in _USUAL_THRESHOLDS
            and not (least_cost or lower_is_positive)
        ):
            cuts.setdefault(name, _USUAL_THRESHOLDS[output.kind])
    pred = {
        name: None if (least_cost or name in cuts) and output.scores is not None else output.predicted
        for name, output in outputs.items()
    }
    kinds = {output.kind for output in outputs.values() if output.kind}
    scores = {name: output.scores for name, output in outputs.items()}
    return {"pred": pred, "threshold": cuts} | (
        {"proba" if "proba" in kinds else "score": scores} if kinds else {}
    )
