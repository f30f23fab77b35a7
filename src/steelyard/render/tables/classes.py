"""Tables of one model's classes: the confusion matrix, each class's metrics, and the deciles of a score."""

from collections.abc import Iterator
from heapq import nlargest, nsmallest

from steelyard.render import numbers
from steelyard.render.inert import plain
from steelyard.render.meanings import meanings
from steelyard.render.phrases import class_list, metric_title
from steelyard.render.tables.table import Table, View
from steelyard.results.result import Matrix, ModelResult, Result
from steelyard.rows.column import Label

_CLASS_METRICS = ("precision", "recall", "f1")


def confusions(view: View) -> Iterator[Table]:
    for name, model in view.featured.items():
        if matrix := model.confusion:
            small = matrix.counts is not None and len(matrix.labels) <= (20 if view.full else 10)
            yield _matrix(view, name, matrix) if small else _confused_pairs(view, name, matrix)


def _names(result: Result) -> dict[Label, str]:
    return dict(zip(result.labels, map(plain, result.names), strict=True))


def _matrix(view: View, name: str, matrix: Matrix) -> Table:
    names = list(map(_names(view.result).__getitem__, matrix.labels))
    rows = [
        [truth, *map(numbers.amount, counts)]
        for truth, counts in zip(names, matrix.counts or [], strict=True)
    ]
    told = meanings(view.result, name, view.lang)
    notes = [told[key] for key in ("recall", "precision") if key in told] + view.restated_note("confusion")
    if view.result.effective_rows is not None:
        notes.append(view.say("note.weighted"))
    header = [view.say("column.axes"), *names]
    return Table("confusion", view.title("confusion", name), header, rows, notes, model=name)


def _confused_pairs(view: View, name: str, matrix: Matrix) -> Table:
    names, support = _names(view.result), dict(zip(view.result.labels, view.result.support, strict=True))
    mistakes = [
        (matrix.labels[truth], matrix.labels[said], count)
        for truth, said, count in matrix.entries()
        if truth != said
    ]
    rows = [
        [names[truth], names[said], numbers.amount(count), numbers.percent(count / support[truth])]
        for truth, said, count in nlargest(view.most_rows // 2, mistakes, key=lambda mistake: mistake[2])
    ]
    header = view.header("truth", "predicted", "rows", "of_truth")
    notes = view.cut_note("pairs", len(rows), len(mistakes))
    return Table("confusion", view.title("pairs", name), header, rows, notes, labels=2, model=name)


def classes(view: View) -> Iterator[Table]:
    # With a positive class the metrics table already says most of this, so several models skip it.
    if view.result.positive is None or not view.several or view.full:
        yield from (_classes(view, name, model) for name, model in view.featured.items())


def _classes(view: View, name: str, model: ModelResult) -> Table:
    names = {str(label): text for label, text in _names(view.result).items()}
    shown = list(model.classes.items())
    if len(shown) > view.most_rows:
        shown = nsmallest(view.most_rows, shown, key=lambda item: item[1].f1.value if item[1].support else 2)
    rows = [
        [
            names[label],
            *(numbers.interval(getattr(own, key)) for key in _CLASS_METRICS),
            numbers.amount(own.support),
        ]
        for label, own in shown
    ]
    header = [
        view.say("column.class"),
        *(metric_title(key, view.lang) for key in _CLASS_METRICS),
        view.say("column.rows"),
    ]
    notes = view.cut_note("classes", len(shown), len(model.classes)) + view.restated_note("classes")
    if covered := averaged_over(view, model):
        notes.append(view.say("note.averaged", classes=covered))
    if view.result.positive is None and len(names) == 2:
        notes.append(view.say("note.no_positive"))
    return Table("classes", view.title("classes", name), header, rows, notes, model=name)


def averaged_over(view: View, model: ModelResult) -> str:
    """The classes that the averages cover, where that is not all of them."""
    if model.averaged is None or len(model.averaged) == len(view.result.labels):
        return ""
    return class_list(view.result, model.averaged, view.lang)


def deciles(view: View) -> Iterator[Table]:
    header = view.header("decile", "lowest_score", "rows", "positives", "rate", "lift", "gain", "ks")
    for name, model in view.featured.items():
        rows = [
            [
                str(rank),
                f"{decile.lowest_score:.4g}",
                numbers.amount(decile.rows),
                numbers.amount(decile.positives),
                numbers.percent(decile.rate),
                numbers.number(decile.lift),
                numbers.percent(decile.gain),
                numbers.number(decile.ks),
            ]
            for rank, decile in enumerate(model.deciles, 1)
        ]
        yield Table(
            "deciles", view.title("deciles", name), [*header], rows, view.restated_note("deciles"), model=name
        )
