"""A report's heading and tables: those that every report has, its task's, and its sections'."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from steelyard.results.result import Language, Result
from steelyard.sections.registry import SECTIONS
from steelyard.tasks.registry import TASKS, view_of
from steelyard.wording import numbers
from steelyard.wording.cells import with_best
from steelyard.wording.inert import plain
from steelyard.wording.phrases import capital, method_name
from steelyard.wording.table import Mark, Table, estimates_table
from steelyard.wording.view import View


def heading(result: Result, lang: Language) -> list[str]:
    """The task, and then short facts about the rows."""
    view = view_of(result, lang)
    facts = [
        capital(view.say(f"names.task.{result.task}")),
        view.say("tables.heading.rows", count=result.rows),
    ]
    if result.dropped:
        facts.append(view.say("tables.heading.dropped", count=result.dropped))
    if result.ignored:
        facts.append(view.say("tables.heading.ignored", count=result.ignored))
    if result.effective_rows is not None:
        facts.append(view.say("tables.heading.weighted", count=numbers.amount(result.effective_rows)))
    if result.clusters is not None:
        facts.append(view.say("tables.heading.clusters", count=result.clusters))
    if result.cluster_groups is not None:
        facts.append(view.say("tables.heading.cluster_groups", count=result.cluster_groups))
    return facts + TASKS[result.task].facts(view)


def tables(result: Result, lang: Language, full: bool = False, uncut: bool = False) -> list[Table]:
    """Every table that has rows, in reading order. `full` is for a document, which has more room."""
    view = replace(view_of(result, lang, full), uncut=uncut)
    found = [*leaderboard(view), metrics_table(view), *TASKS[result.task].tables(view)]
    found += [table for section in SECTIONS for table in section.tables(view)]
    found += [diagnostics_table(view), *([methods_table(view)] if full else [])]
    return [table for table in found if table.rows]


def leaderboard(view: View) -> Iterator[Table]:
    result, keys = view.result, list(dict.fromkeys([view.result.ranked_by, *view.headline]))[:3]
    if len(view.featured) < len(result.models):
        header = [view.say("tables.column.model"), *(view.metric_title(key) for key in keys)]
        columns = [
            with_best([view.cell(result.models[name], key) for name in view.ranked], view.direction(key))
            for key in keys
        ]
        rows = [list(row) for row in zip(map(plain, view.ranked), *columns, strict=True)]
        notes = view.cut_note("models", len(view.featured), len(result.models))
        yield Table(
            "leaderboard", view.say("tables.title.leaderboard"), header, rows, notes, marks={1: Mark()}
        )


def metrics_table(view: View) -> Table:
    result, by_model = view.result, {name: model.metrics for name, model in view.featured.items()}
    keys = list(dict.fromkeys([result.primary, *(key for own in by_model.values() for key in own)]))
    table = _explained(view, estimates_table(view, "metrics", by_model, keys), keys)
    if any("[" in text for row in table.rows for text in row[1:]):
        table.notes.append(view.say("tables.note.intervals", level=numbers.level(result.level)))
    guessed = result.baseline.metrics
    if (len(view.featured) <= 2 or view.full) and guessed.keys() & keys:
        table.header.append(view.say("tables.column.baseline"))
        for key, row in zip(keys, table.rows, strict=True):
            row.append(view.number(guessed[key], key) if key in guessed else "")
        table.notes.append(TASKS[result.task].baseline_note(view, keys))
    return table


def diagnostics_table(view: View) -> Table:
    by_model = {name: model.diagnostics for name, model in view.featured.items()}
    keys = dict.fromkeys(key for own in by_model.values() for key in own)
    return _explained(view, estimates_table(view, "diagnostics", by_model), keys)


def _explained(view: View, table: Table, keys: Iterable[str]) -> Table:
    """The table with a sentence on the best model beside each row. Several models leave a screen no room."""
    told = {} if view.several and not view.full else TASKS[view.result.task].meanings(view, view.ranked[0])
    return replace(table, remarks=[told.get(key, "") for key in keys] if told else [])


def methods_table(view: View) -> Table:
    users: dict[str, list[str]] = {}
    for model in view.result.models.values():
        forecasts = model.threshold.expected if model.threshold else {}
        for key, estimate in [*model.metrics.items(), *model.diagnostics.items(), *forecasts.items()]:
            users.setdefault(estimate.method, []).append(key)
    for section in SECTIONS:
        for method, key in section.methods(view.result):
            users.setdefault(method, []).append(key)
    users.pop("none", None)
    rows = []
    for method, keys in users.items():
        names = [view.metric_name(key) for key in dict.fromkeys(keys)]
        rows.append([capital(view.listed(names, len(names), "also")), method_name(method, view.lang)])
    return Table("methods", view.say("tables.title.methods"), view.header("metric", "method"), rows, labels=2)
