"""The tables of the labels: their metrics, and the thresholds that a goal chose."""

from collections.abc import Iterator
from dataclasses import replace

from steelyard.inference.estimate import Estimate
from steelyard.results.result import ModelResult
from steelyard.tasks.multilabel.verdict import is_tuned, label_key, worst_first
from steelyard.wording import cells, numbers
from steelyard.wording.cells import Cell
from steelyard.wording.inert import plain
from steelyard.wording.phrases import capital
from steelyard.wording.table import Mark, Table, across_models
from steelyard.wording.view import View

_EXPECTED = ("precision", "recall", "f1")


def shared_threshold(model: ModelResult) -> float | None:
    """The threshold of every label, where they all have the same one and no goal chose it."""
    values = {own.threshold.value if own.threshold else None for own in model.labels.values()}
    return values.pop() if len(values) == 1 and not is_tuned(model) else None


def label_tables(view: View) -> Iterator[Table]:
    if view.full and view.several:
        yield _labels_across_models(view)
    for name, model in view.featured.items():
        for table in _tables_of(view, name, model):
            # Of several models, the table across them leads.
            yield replace(table, model=name, part="labels", page="folded" if view.several else "open")


def _labels_across_models(view: View) -> Table:
    best = view.result.models[view.ranked[0]]
    key = label_key(best)
    parts = {
        label: {
            name: metrics[key]
            for name, model in view.featured.items()
            if key in (metrics := model.labels[label].metrics)
        }
        for label in worst_first(best)
    }
    return across_models(view, "labels", view.say("tables.column.label"), key, parts)


def _tables_of(view: View, name: str, model: ModelResult) -> Iterator[Table]:
    """The labels on which the model does worst come first."""
    names = dict(zip(map(str, view.result.labels), map(plain, view.result.names), strict=True))
    shown = worst_first(model)[: view.most_rows]
    notes = view.cut_note("labels", len(shown), len(model.labels))

    def header(*keys: str) -> list[str]:
        return [capital(view.say(f"names.metric.{key}")) for key in keys]

    by_label = {names[label]: model.labels[label] for label in shown}
    keys = list(model.labels[shown[0]].metrics)
    rows = [
        [label, *(view.interval(own.metrics[key], key) for key in keys), cells.amount(own.support)]
        for label, own in by_label.items()
    ]
    titles = [*view.header("label"), *header(*keys), *view.header("rows")]
    marks = dict.fromkeys(range(1, 1 + len(keys)), Mark())
    yield Table("labels", view.title("labels", name), titles, rows, notes, marks=marks)
    if shared_threshold(model) is not None:
        return
    expected = _EXPECTED if is_tuned(model) else ()
    rows = [
        [
            label,
            Cell(numbers.cutoff(cut.printed), cut.printed),
            *(view.interval(cut.expected.get(key, Estimate()), key) if cut.goal else "" for key in expected),
        ]
        for label, own in by_label.items()
        if (cut := own.threshold)
    ]
    titles = [*view.header("label", "label_threshold"), *header(*expected)]
    notes = [view.say("tables.note.label_goals"), *notes] if expected else notes
    title = view.title("label_thresholds", name)
    yield Table("label_thresholds", title, titles, rows, notes)
