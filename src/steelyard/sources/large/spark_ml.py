"""Spark ML numbers the classes from 0, in the order that a `StringIndexer` chose, which is by frequency."""

from typing import Any

from pyspark.sql import functions


def column(frame: Any, name: str) -> Any:
    """The column of exactly this name, with a vector as an array."""
    found = frame[_quoted(name)]
    if type(frame.schema[name].dataType).__name__ != "VectorUDT":
        return found
    from pyspark.ml.functions import vector_to_array

    return vector_to_array(found)


def indexed_classes(frame: Any, truth: str) -> list[str] | None:
    """The class of each index, from the metadata of the column that a `StringIndexer` made of the truth.

    Features may be indexed too, and have the same values, so a column counts only if all its rows agree.
    """
    indexed = {name: values for name in frame.columns if (values := _metadata(frame, name).get("vals"))}
    if not indexed or truth in indexed:
        return None
    text = column(frame, truth).cast("string")
    agrees = frame.select(
        [functions.bool_and(_looked_up(name, values) == text) for name, values in indexed.items()]
    ).first()
    orders = {tuple(values) for values, agree in zip(indexed.values(), agrees, strict=True) if agree}
    return list(orders.pop()) if len(orders) == 1 else None


def predicted_labels(frame: Any, name: str, truth: str, classes: list[str]) -> Any:
    """A column of predictions, with the truth's labels in place of the indices that a classifier gives."""
    if _metadata(frame, name).get("type") != "nominal":
        return column(frame, name)
    label = _looked_up(name, classes)
    # An indexer that keeps unseen labels gives them this class, which may not fit the truth's type.
    return functions.when(label != "__unknown", label).cast(frame.schema[truth].dataType)


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _metadata(frame: Any, name: str) -> dict[str, Any]:
    return dict((frame.schema[name].metadata or {}).get("ml_attr", {}))


def _looked_up(name: str, values: list[str]) -> Any:
    index = functions.expr(f"try_cast({_quoted(name)} as int)")
    return functions.get(functions.array(*map(functions.lit, values)), index)
