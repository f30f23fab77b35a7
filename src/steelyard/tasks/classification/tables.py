"""Tables of one model's classes: the confusion matrix, and each class's metrics."""

from dataclasses import replace
from heapq import nlargest, nsmallest

from steelyard.results.result import Matrix, ModelResult, Result
from steelyard.rows.column import Label
from steelyard.wording import cells
from steelyard.wording.inert import plain
from steelyard.wording.table import Mark, Table, averaged_over
from steelyard.wording.view import View

_CLASS_METRICS = ("precision", "recall", "f1")


def confusion_table(view: View, name: str, matrix: Matrix, notes: list[str]) -> Table:
    """The matrix with these notes or, where it is too large, the pairs that are most often confused."""
    small = matrix.counts is not None and len(matrix.labels) <= (20 if view.full else 10)
    return replace(
        _matrix(view, name, matrix, notes) if small else _confused_pairs(view, name, matrix), page="folded"
    )


def _names(result: Result) -> dict[Label, str]:
    return dict(zip(result.labels, map(plain, result.names), strict=True))


def _matrix(view: View, name: str, matrix: Matrix, notes: list[str]) -> Table:
    names = list(map(_names(view.result).__getitem__, matrix.labels))
    rows = [
        [truth, *map(cells.amount, counts)] for truth, counts in zip(names, matrix.counts or [], strict=True)
    ]
    if view.result.effective_rows is not None:
        notes.append(view.say("tables.note.weighted"))
    header = [view.say("tables.column.axes"), *names]
    return Table("confusion", view.title("confusion", name), header, rows, notes, model=name)


def _confused_pairs(view: View, name: str, matrix: Matrix) -> Table:
    names, support = _names(view.result), dict(zip(view.result.labels, view.result.support, strict=True))
    mistakes = [
        (matrix.labels[truth], matrix.labels[said], count)
        for truth, said, count in matrix.entries()
        if truth != said
    ]
    rows = [
        [names[truth], names[said], cells.amount(count), cells.percent(count / support[truth])]
        for truth, said, count in nlargest(view.most_rows // 2, mistakes, key=lambda mistake: mistake[2])
    ]
    header = view.header("truth", "predicted", "rows", "of_truth")
    notes = view.cut_note("pairs", len(rows), len(mistakes))
    return Table(
        "confusion",
        view.title("pairs", name),
        header,
        rows,
        notes,
        labels=2,
        model=name,
        marks={2: Mark("bar")},
    )


def class_table(view: View, name: str, model: ModelResult) -> Table:
    """The metrics of each class or, of too many classes, those with the lowest F1."""
    names = {str(label): text for label, text in _names(view.result).items()}
    shown = list(model.classes.items())
    if len(shown) > view.most_rows:
        shown = nsmallest(view.most_rows, shown, key=lambda item: item[1].f1.value if item[1].support else 2)
    rows = [
        [
            names[label],
            *(view.interval(getattr(own, key), key) for key in _CLASS_METRICS),
            cells.amount(own.support),
        ]
        for label, own in shown
    ]
    header = [
        view.say("tables.column.class"),
        *(view.metric_title(key) for key in _CLASS_METRICS),
        view.say("tables.column.rows"),
    ]
    notes = view.cut_note("classes", len(shown), len(model.classes)) + view.restated_note("classes")
    if covered := averaged_over(view, model):
        notes.append(view.say("tables.note.averaged", classes=covered))
    marks = dict.fromkeys(range(1, 1 + len(_CLASS_METRICS)), Mark())
    return Table("classes", view.title("classes", name), header, rows, notes, model=name, marks=marks)
