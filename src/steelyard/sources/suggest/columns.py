"""What a column's name and values say about it, before it is compared with any other."""

import re
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from steelyard.rows.column import Array, Label

Kind = Literal["id", "date", "labels", "probability", "number", "text", "list"]

_SAMPLE_ROWS = 20_000
_MOST_NUMBERED_CLASSES = 20
_DATE = r"^(\d{4}[-/.年]\d{1,2}([-/.月]\d{1,2}|$)|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4})"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_a-zA-Z]+")


def _any_word(english: str, chinese: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"\b({english})\b|{chinese}")


ID = _any_word(r"(user|row|patient|customer|subject)?ids?|index|idx|uuid|row|^column 1$", "编号|序号")
TRUTH = _any_word(
    "y?true|(ground)?truth|actuals?|obs|observed|gold|gt|references?|^y test$|^expected$", "真实|实际"
)
LIKELY_TRUTH = _any_word("^y$|labels?|targets?|class|outcome|diagnosis", "标签|类别")
PREDICTION = _any_word(
    r"y?pred[a-z]*|y?hat|estimated?|forecast[a-z]*|fitted|oof|outputs?|guess|top \d", "预测"
)
PROBABILITY = _any_word(r"probs?|proba[a-z]*|logits?|^p( \d+)?$", "概率")
LOGIT = _any_word("logits?")
# A feature may have one of these names too, such as a credit score.
SCORE = _any_word("scores?|risk|margin|decision|conf|confidence", "得分|分数|评分|置信")
ALGORITHM = _any_word(
    "model|baseline|ensemble|tree|forest|rf|logistic|logreg|lr|glm|gbm|gbdt|xgb|xgboost|lgbm?|lightgbm|"
    "catboost|sv[mcr]|knn|nn|mlp|cnn|lstm|[a-z]*bert[a-z]*|resnet|ridge|lasso|arima|prophet|ets",
    "模型",
)
# These describe a prediction and are not one.
BYPRODUCT = _any_word(
    "lower|upper|lo|hi|lwr|upr|std|stddev|se|sd|var|variance|err|error|resid|residuals?|rank|threshold|"
    "version|q|quantile|^(is |pred |prediction )?correct$|^loss$|"
    "[a-z]+ p (0?5|10|25|75|90|95)",
    "误差|残差|阈值",
)
# A score may go closely with one of these without predicting it.
ATTRIBUTE = _any_word(
    "sex|gender|male|female|race|region|group|segment|site|fold|kfold|split|resample|repeat|seed|weights?",
    "性别|地区|分组",
)


def words_of(name: str) -> str:
    """The words of a column's name, in lower case and with spaces between them."""
    return " ".join(_WORD.findall(name)).lower()


class Profile:
    """One column of a file. Comparisons with other columns read an evenly spaced sample of its rows."""

    def __init__(self, column: pl.Series, words: str | None = None) -> None:
        self.name = column.name
        self.words = words or words_of(column.name)
        self.column = column
        self.present = column.drop_nulls()
        self.distinct = self.present.n_unique()
        self.is_numeric = column.dtype.is_numeric()
        self.has_fractions = column.dtype.is_float() and (self.present != self.present.round()).any()
        self._sample = column.gather_every(len(column) // _SAMPLE_ROWS + 1)

    def is_named(self, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.search(self.words) for pattern in patterns)

    @cached_property
    def subject(self) -> list[str]:
        """What is left of the name without the words for its role, such as "price" of `price_pred`."""
        return PROBABILITY.sub("", PREDICTION.sub("", TRUTH.sub("", self.words))).split()

    @cached_property
    def kind(self) -> Kind:
        if self.has_fractions:
            return "probability" if self.is_in_unit_range else "number"
        dtype = self.column.dtype
        if dtype.is_temporal() or (dtype == pl.String and self.present.head(100).str.contains(_DATE).all()):
            return "date"
        if self.is_named(ID) and self.distinct == len(self.present):
            return "id"
        if self.distinct <= _MOST_NUMBERED_CLASSES:
            return "labels"
        if self.is_numeric:
            return "number"
        return "labels" if 2 * self.distinct <= len(self.present) else "text"

    @cached_property
    def is_in_unit_range(self) -> bool:
        return self.is_numeric and self.present.is_between(0, 1).all()

    @cached_property
    def is_output(self) -> bool:
        """Whether the name and the kind of values are those of a model's output."""
        if self.is_named(TRUTH) or self.kind in ("id", "date"):
            return False
        is_score = (self.is_numeric and self.distinct > 2) or self.has_fractions
        return self.is_named(PREDICTION, PROBABILITY, ALGORITHM) or (is_score and self.is_named(SCORE))

    @cached_property
    def labels(self) -> list[Label]:
        """The distinct values in order, with 1.0 written as 1."""
        values = self.present.unique().sort().to_list()
        return [int(value) for value in values] if self.is_numeric and not self.has_fractions else values

    @cached_property
    def numbers(self) -> Array:
        """The sampled rows as floats, with NaN for a missing or infinite value."""
        values = self._sample.cast(pl.Float64).to_numpy()
        return np.where(np.isfinite(values), values, np.nan)

    def codes(self, labels: list[Label]) -> Array:
        """Each sampled row's place among `labels`, or -1 where its value is none of them."""
        places = {label: place for place, label in enumerate(labels)}
        return np.array([places.get(value, -1) for value in self._sample.to_list()])
