"""The tables of a binary task."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from steelyard.tasks.binary.money import money_table
from steelyard.tasks.classification.tables import class_table, confusion_tables
from steelyard.wording import cells
from steelyard.wording.cells import Cell
from steelyard.wording.table import Mark, Table, estimates_table
from steelyard.wording.view import View


def binary_tables(view: View, told: Callable[[str], dict[str, str]]) -> Iterator[Table]:
    """`told` gives the sentences on a model's figures, of which two explain its confusion matrix."""
    yield money_table(view)
    for name, model in view.featured.items():
        if model.confusion:
            sentences = told(name)
            notes = [sentences[key] for key in ("recall", "precision") if key in sentences]
            (table,) = confusion_tables(view, name, model.confusion, notes + view.restated_note("confusion"))
            # The page's slider shows these counts, unless `pred` gave them.
            yield replace(table, page="absent") if model.threshold else table
    # The table of metrics already says most of this, so several models skip it on a screen.
    if view.full or not view.several:
        yield from (
            replace(class_table(view, name, model), page="folded") for name, model in view.featured.items()
        )
    yield _expected(view)
    if view.full:
        yield from _deciles(view)


def _expected(view: View) -> Table:
    """The table of what each tuned threshold should do on new rows."""
    tuned = {
        name: model.threshold.expected
        for name, model in view.featured.items()
        if model.threshold and model.threshold.expected
    }
    notes = [view.say("tables.note.expected"), *view.restated_note("expected")]
    return replace(estimates_table(view, "expected", tuned), notes=notes, part="threshold")


def _deciles(view: View) -> Iterator[Table]:
    edge = "highest_score" if view.result.lower_is_positive else "lowest_score"
    header = view.header("decile", edge, "rows", "positives", "rate", "lift", "gain", "ks")
    for name, model in view.featured.items():
        rows = [
            [
                str(rank),
                Cell(f"{decile.lowest_score:.4g}", decile.lowest_score),
                cells.amount(decile.rows),
                cells.amount(decile.positives),
                cells.percent(decile.rate),
                cells.number(decile.lift),
                cells.percent(decile.gain),
                cells.number(decile.ks),
            ]
            for rank, decile in enumerate(model.deciles, 1)
        ]
        yield Table(
            "deciles",
            view.title("deciles", name),
            header,
            rows,
            view.restated_note("deciles"),
            model=name,
            page="folded",
            marks={4: Mark("bar")},
        )
