"""Tables with a row for each model and item, and tables of answers that have been scored already."""

import re
from typing import NamedTuple

import polars as pl

from steelyard.sources.suggest import columns as names
from steelyard.sources.suggest.columns import Profile

_MODEL = re.compile(r"(model|system|method|algorithm|estimator|config|wflow|llm)( name| id)?|模型|系统")
_ITEM = re.compile(r"\b(item|question|prompt|query|doc|task|problem|instance|example|qid)\b|题|问")
# A column with one of these names holds a grade. One with a name of the second kind may be a feature.
_GRADE = re.compile(
    r"\b(correct|acc|accuracy|exact match|em|f 1|pass|passed|resolved|ndcg|mrr|bleu|rouge[a-z]*|chrf)\b|正确"
)
_MAY_BE_GRADE = re.compile(r"\b(scores?|ratings?|grade|reward|success|win)\b|得分|分数|评分")
_TOPIC = re.compile(r"\b(subject|category|topic|domain|difficulty)$|学科|类别")


class LongFormat(NamedTuple):
    """The column that names the models, and the id that pairs their rows."""

    model: Profile
    item: Profile

    @property
    def flags(self) -> list[str]:
        return ["--model", self.model.name, "--on", self.item.name]

    @property
    def has_repeats(self) -> bool:
        return bool(pl.DataFrame([self.model.column, self.item.column]).is_duplicated().any())

    def describes_items(self, column: Profile) -> bool:
        """Whether all of an item's rows agree in this column."""
        return pl.DataFrame({"id": self.item.column, "own": column.column}).n_unique() == self.item.distinct


def model_columns(columns: list[Profile]) -> list[Profile]:
    return [
        column
        for column in columns
        if _MODEL.fullmatch(column.words)
        and not column.has_fractions
        and 1 < column.distinct < len(column.present)
    ]


def long_format(columns: list[Profile]) -> LongFormat | None:
    """The finest id of which most values occur with every model, where a column names models."""
    for model in model_columns(columns):
        for item in id_columns(columns):
            pairs = 0 if item is model else pl.DataFrame([model.column, item.column]).n_unique()
            if pairs > (model.distinct - 0.5) * item.distinct:
                return LongFormat(model, item)
    return None


def id_columns(columns: list[Profile]) -> list[Profile]:
    """The columns that may tell items apart, the finest first, and an id before a text that is as fine."""
    ids = [
        column
        for column in columns
        if column.is_named(names.ID, _ITEM) and not (column.has_fractions or column.column.has_nulls())
        if not column.is_named(_TOPIC, _GRADE, names.TRUTH, names.LIKELY_TRUTH, names.PREDICTION)
    ]
    return sorted(ids, key=lambda column: (-column.distinct, not column.is_named(names.ID)))


def scores_flags(columns: list[Profile]) -> list[str]:
    """The flags of `steelyard scores`, or none unless the table plainly holds scored answers."""
    long, ids = long_format(columns), id_columns(columns)
    if long is None and model_columns(columns):
        return []  # One mean would mix the models.
    numbers = [column for column in columns if column.is_numeric or column.column.dtype == pl.Boolean]
    has_truth = any(column.is_named(names.TRUTH, names.LIKELY_TRUTH) for column in columns)
    has_items = long is not None or any(column.is_named(_ITEM) for column in ids)
    pattern = _GRADE
    if not any(column.is_named(_GRADE) for column in numbers) and has_items and not has_truth:
        pattern = _MAY_BE_GRADE
    grades = [column for column in numbers if column.is_named(pattern) and column not in ids]
    if not grades:
        return []
    # `gpt_correct` and `llama_correct` are two models, but `acc` and `acc_norm` are two metrics.
    found = [match[0] for column in grades if (match := pattern.search(column.words))]
    are_models = long is None and len(set(found)) == 1 and all(pattern.sub("", c.words) for c in grades)
    flags = [word for column in (grades if are_models else grades[:1]) for word in ("--score", column.name)]
    if long is not None:
        flags += long.flags
    elif named := [column for column in ids if column.is_named(_ITEM)]:
        is_repeated = named[0].is_named(names.ID) and named[0].distinct < len(named[0].present)
        flags += ["--on", named[0].name] * (is_repeated and named[0].distinct > 1)
    topics = [column for column in columns if column.is_named(_TOPIC) and column.kind == "labels"]
    return flags + [word for topic in topics[:1] if topic.distinct > 1 for word in ("--by", topic.name)]
