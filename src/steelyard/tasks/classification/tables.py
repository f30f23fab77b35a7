"""Tables of one model's classes: the confusion matrix, and each class's metrics."""

from collections.abc import Iterator
from heapq import nlargest

from steelyard.results.result import Matrix, ModelResult, Result
from steelyard.rows.column import Label
from steelyard.wording import cells
from steelyard.wording.inert import plain
from steelyard.wording.table import Mark, Table, across_models, averaged_over
from steelyard.wording.view import View

_CLASS_METRICS = ("precision", "recall", "f1")
# The commonest mistakes in a matrix of more classes than this are hard to spot, so a document lists them.
_FEW_CLASSES = 5
_PAIRS_WITH_MATRIX = 8


def confusion_tables(view: View, name: str, matrix: Matrix, notes: list[str]) -> Iterator[Table]:
    """The matrix with these notes or, where it is too large, the pairs that are most often confused."""
    if matrix.counts is None or len(matrix.labels) > (20 if view.full else 10):
        yield _confused_pairs(view, name, matrix, view.most_rows // 2)
        return
    if view.full and len(matrix.labels) > _FEW_CLASSES:
        yield _confused_pairs(view, name, matrix, _PAIRS_WITH_MATRIX)
    yield _matrix(view, name, matrix, notes)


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
    title, marks = view.title("confusion", name), dict.fromkeys(range(1, len(header)), Mark("shade"))
    return Table("confusion", title, header, rows, notes, model=name, marks=marks, part="classes")


def _confused_pairs(view: View, name: str, matrix: Matrix, most: int) -> Table:
    names, support = _names(view.result), dict(zip(view.result.labels, view.result.support, strict=True))
    mistakes = [
        (matrix.labels[truth], matrix.labels[said], count)
        for truth, said, count in matrix.entries()
        if truth != said
    ]
    rows = [
        [names[truth], names[said], cells.amount(count), cells.percent(count / support[truth])]
        for truth, said, count in nlargest(most, mistakes, key=lambda mistake: mistake[2])
    ]
    header = view.header("truth", "predicted", "rows", "of_truth")
    notes = view.cut_note("pairs", len(rows), len(mistakes))
    title, marks = view.title("pairs", name), {2: Mark("bar")}
    return Table("pairs", title, header, rows, notes, labels=2, model=name, marks=marks, part="classes")


def _worst_first(model: ModelResult) -> list[str]:
    """The classes from the lowest F1 up. Those that no row has come last."""
    return sorted(
        model.classes, key=lambda label: own.f1.value if (own := model.classes[label]).support else 2
    )


def classes_across_models(view: View) -> Table:
    parts = {
        label: {name: model.classes[label].f1 for name, model in view.featured.items() if model.classes}
        for label in _worst_first(view.result.models[view.ranked[0]])
    }
    return across_models(view, "classes", view.say("tables.column.class"), "f1", parts)


def class_table(view: View, name: str, model: ModelResult) -> Table:
    """The metrics of each class. Of more than two classes, those with the lowest F1 come first."""
    names = {str(label): text for label, text in _names(view.result).items()}
    order = _worst_first(model) if len(model.classes) > 2 else list(model.classes)
    shown = [(label, model.classes[label]) for label in order[: view.most_rows]]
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
