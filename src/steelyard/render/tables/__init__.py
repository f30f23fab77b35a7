"""A report's tables, built once as plain strings."""

from steelyard.render.tables import classes, judgements, metrics, parts
from steelyard.render.tables.heading import heading
from steelyard.render.tables.table import Table, View
from steelyard.results.result import Language, Result

__all__ = ["Table", "heading", "tables"]

_AT_A_GLANCE = (
    metrics.leaderboard,
    metrics.metrics,
    classes.confusions,
    classes.classes,
    judgements.comparisons,
    metrics.expected,
    parts.slices,
    parts.folds,
    judgements.checks,
    metrics.diagnostics,
)
_IN_FULL = (*_AT_A_GLANCE, classes.deciles, metrics.methods)


def tables(result: Result, lang: Language, full: bool = False) -> list[Table]:
    """In reading order. `full` is for a document, which has room for more than a screen does."""
    view = View(result, lang, full)
    return [table for build in (_IN_FULL if full else _AT_A_GLANCE) for table in build(view) if table.rows]
