"""What a fitted model with scikit-learn's interface says of itself, and the scores that it gives."""

from typing import Any

import numpy as np

from steelyard.rows.column import Array

# The methods that give scores, the most informative first.
SCORE_METHODS = ("predict_proba", "decision_function")
# scikit-learn's outlier detectors predict -1 for an outlier and 1 for an inlier, and score inliers higher.
OUTLIER_CLASSES = [-1, 1]


def estimator_type(model: Any) -> str | None:
    """Whether the model is a "classifier", a "regressor" or an "outlier_detector", if it shows which."""
    tags = model.__sklearn_tags__() if hasattr(model, "__sklearn_tags__") else None
    if declared := getattr(tags, "estimator_type", None) or getattr(model, "_estimator_type", None):
        return str(declared)
    return "classifier" if _declared_classes(model) or hasattr(model, "predict_proba") else None


def classes_of(model: Any) -> list[Any]:
    """The classes that a fitted model knows, in the order of its scores' columns."""
    return _declared_classes(model) or (
        OUTLIER_CLASSES if estimator_type(model) == "outlier_detector" else []
    )


def _declared_classes(model: Any) -> list[Any]:
    classes = getattr(model, "classes_", None)
    return [] if classes is None else classes.tolist() if isinstance(classes, np.ndarray) else list(classes)


def score_for(output: Any, column: int) -> Array:
    """One class's score, from the output of a score method and the class's place in `classes_of`.

    A single number a row is the score of the second class, so it is negated for the first.
    """
    scores = np.asarray(output)
    if scores.ndim == 2 and scores.shape[1] > 1:
        return scores[:, column]
    return scores.ravel() if column else -scores.ravel()
