"""The part of a report's tables that fits a screen, and the names of what that leaves out."""

from collections.abc import Collection
from dataclasses import replace

from steelyard.render.tables import tables
from steelyard.results.result import Language, Result
from steelyard.tasks.registry import view_of
from steelyard.wording.cells import Cell
from steelyard.wording.table import Table
from steelyard.wording.view import View
from steelyard.wording.words import has, template

_MOST_METRICS = 6
_MOST_METRICS_OF_ONE_MODEL = 12


def brief_tables(result: Result, lang: Language) -> tuple[list[Table], list[str]]:
    """The tables for a screen, and a phrase for each thing that only the full report has."""
    view = view_of(result, lang)
    every = list(dict.fromkeys(key for model in view.featured.values() for key in model.metrics))
    keys = _leading(view, every)
    shown = []
    for table in tables(result, lang):
        if keys != every and table.key in ("metrics", "comparisons"):
            tested = {result.ranked_by, result.primary, *_asked_for(view, every)}
            shown.append(_rows_of(table, keys if table.key == "metrics" else tested))
        elif not (keys != every and table.key == "diagnostics") and not _is_detail(view, table):
            shown.append(table)
    shown = [table for table in shown if table.rows]
    rest = [view.say("terminal.more_metrics", count=len(every) - len(keys))] if keys != every else []
    seen = {table.key for table in shown}
    rest += [_name(view, table) for table in tables(result, lang, full=True) if table.key not in seen]
    return shown, list(dict.fromkeys(rest))


def _leading(view: View, keys: list[str]) -> list[str]:
    """The metrics that matter most. A list that is short, or in the user's own order, is kept whole."""
    usual = [metric.key for metric in view.catalogue.everyday if metric.key in keys]
    is_short = len(keys) <= (_MOST_METRICS if view.several else _MOST_METRICS_OF_ONE_MODEL)
    if is_short or usual != [key for key in keys if key in usual]:
        return keys
    wanted = dict.fromkeys([*view.headline, *view.catalogue.headline, *view.catalogue.compared])
    leading = {*[key for key in wanted if key in keys][:_MOST_METRICS], *_asked_for(view, keys)}
    return [key for key in keys if key in leading]


def _asked_for(view: View, keys: list[str]) -> list[str]:
    """The metrics that a gate judges, or that a report has only when they are named."""
    unasked = {metric.key for metric in view.catalogue.everyday}
    # A forecast has all the metrics of its quantiles unless some were named.
    if all(metric.key in keys for metric in view.catalogue.on_request if metric.reads == "quantiles"):
        unasked |= {key for key in keys if (one := view.catalogue.find(key)) and one.reads == "quantiles"}
    unasked -= {one.metric for one in view.result.checks}
    return [key for key in keys if key not in unasked]


def _rows_of(table: Table, keys: Collection[str]) -> Table:
    kept = [
        at
        for at, row in enumerate(table.rows)
        if any(isinstance(cell, Cell) and cell.metric in keys for cell in row)
    ]
    remarks = [table.remarks[at] for at in kept] if table.remarks else []
    return replace(table, rows=[table.rows[at] for at in kept], remarks=remarks)


def _is_detail(view: View, table: Table) -> bool:
    """With several models, a screen has room only for the tables that tell them apart."""
    return view.several and (table.model is not None or table.key in ("groups", "quantiles"))


def _name(view: View, table: Table) -> str:
    """What to call a kind of table, whichever model it is of."""
    if has(entry := f"terminal.table.{table.key}"):
        return view.say(entry)
    is_plain = has(entry := f"tables.title.{table.key}") and "{" not in template(entry, view.lang)
    return view.quoted(view.say(entry) if is_plain else table.title)
