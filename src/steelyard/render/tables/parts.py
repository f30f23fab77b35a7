"""Tables with a part of the rows in each line: slices and folds."""

import math
from collections.abc import Iterator
from heapq import nlargest

from steelyard.render import numbers
from steelyard.render.facts import weak_slices
from steelyard.render.inert import plain
from steelyard.render.phrases import metric_name, metric_title, quoted
from steelyard.render.tables.classes import averaged_over
from steelyard.render.tables.table import Table, View, cell
from steelyard.results.result import Slice

_WEAK = " *"
_MOST_NOTES = 5


def _columns(view: View) -> list[tuple[str, str, str]]:
    """(heading, model, metric): a few metrics of one model, or the primary metric of several."""
    if view.several:
        return [(plain(name), name, view.result.primary) for name in view.featured]
    (name,) = view.featured
    return [(metric_title(key, view.lang), name, key) for key in view.headline()]


def _title(view: View, key: str, **values: str) -> str:
    metric = metric_name(view.result.primary, view.lang)
    return view.say(f"title.{key}_of_metric" if view.several else f"title.{key}", metric=metric, **values)


def slices(view: View) -> Iterator[Table]:
    """The weak slices come first, from the worst down, and the others follow in their own order."""
    columns, weak = _columns(view), weak_slices(view.result)
    for column, parts in view.result.slices.items():
        first = list(dict.fromkeys(value for _, by, value in weak if by == column))[: view.most_rows]
        sound = [value for value, part in parts.items() if not part.weak]
        largest = set(nlargest(view.most_rows - len(first), sound, key=lambda value: parts[value].rows))
        shown = {value: parts[value] for value in first + [value for value in sound if value in largest]}
        rows = [
            [plain(value), f"{part.rows:,}", *(_marked(view, part, name, key) for _, name, key in columns)]
            for value, part in shown.items()
        ]
        header = [plain(column), view.say("column.rows"), *(heading for heading, _, _ in columns)]
        any_weak = any(name in part.weak for part in shown.values() for name in view.featured)
        notes = [view.say("note.weak")] if any_weak else []
        notes += view.cut_note("slices", len(shown), len(parts)) + _coverage(view, shown)
        yield Table("slices", _title(view, "slices", column=quoted(column, view.lang)), header, rows, notes)


def _marked(view: View, part: Slice, name: str, key: str) -> str:
    weak = name in part.weak and key == view.result.primary
    return cell(part.models.get(name), key) + (_WEAK if weak else "")


def _coverage(view: View, parts: dict[str, Slice]) -> list[str]:
    notes = [
        view.say(
            "note.slice_averaged_of_model" if view.several else "note.slice_averaged",
            slice=quoted(value, view.lang),
            model=quoted(name, view.lang),
            classes=covered,
        )
        for value, part in parts.items()
        for name in view.featured
        if name in part.models and (covered := averaged_over(view, part.models[name]))
    ]
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + ([view.say("note.more_averaged", count=more)] if more > 0 else [])


def folds(view: View) -> Iterator[Table]:
    columns = [
        (heading, key, [math.nan if value is None else value for value in values])
        for heading, name, key in _columns(view)
        if (values := view.result.models[name].folds.get(key))
    ]
    texts = [[numbers.number(value, key) for value in values] for _, key, values in columns]
    lines = list(zip(*texts, strict=True))
    rows = [[str(fold), *line] for fold, line in enumerate(lines[: view.most_rows], 1)]
    header = [view.say("column.fold"), *(heading for heading, _, _ in columns)]
    yield Table("folds", _title(view, "folds"), header, rows, view.cut_note("folds", len(rows), len(lines)))
