"""The table of precision, recall and F1 for each class."""

from typing import Any

from steelyard.errors import InputError
from steelyard.formulas import counts as formulas
from steelyard.metrics.averaging import Averaging, ZeroDivision
from steelyard.metrics.errors import check_flag, check_whole, warn
from steelyard.metrics.outcomes import ClassOutcomes, MultilabelOutcomes, as_counted, read_outcomes
from steelyard.metrics.parameters import MULTILABEL
from steelyard.metrics.reading import Values, check_names_order, listed
from steelyard.rows.column import Label

_FORMULAS: dict[str, formulas.CountFormula] = {
    "precision": formulas.precision,
    "recall": formulas.recall,
    "f1-score": formulas.f_score,
}
_HEADINGS = (*_FORMULAS, "support")
# A name, and then a number under each heading.
Line = tuple[Any, ...]


@MULTILABEL.fill
def classification_report(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values = None,
    target_names: Values = None,
    sample_weight: Values = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """A table of precision, recall, F1 and the number of true rows for each class, with their averages.

    Parameters
    ----------
    {y_true, y_pred, labels}
    target_names : list of str, optional
        The names to show for the classes, matched by position to `labels`, or else to the sorted classes.
    {sample_weight}
    digits : int, default 2
        The number of decimals in the text.
    output_dict : bool, default False
        Whether to return the numbers, unrounded, in place of text.
    {zero_division}

    Returns
    -------
    str or dict
        A line or a key for each class, then "accuracy", "macro avg" and "weighted avg". "micro avg" takes the
        place of "accuracy" where `labels` leaves a class out, and for multilabel input, which also has
        "samples avg".

    Examples
    --------
    >>> classification_report(["cat", "dog", "dog"], ["cat", "dog", "cat"], output_dict=True)["dog"]
    {'precision': 1.0, 'recall': 0.5, 'f1-score': 0.6666666666666666, 'support': 2.0}
    """
    check_flag("output_dict", output_dict)
    digits = check_whole("digits", digits, 0)
    outcomes = read_outcomes(y_true, y_pred, sample_weight)
    chosen = None if labels is None else listed(labels)
    counts = outcomes.counts(chosen)
    support = as_counted(counts.actual, not outcomes.weighted)

    def scores(averaging: Averaging, warns: bool) -> list[Any]:
        return [averaging.score(name, formula, zero_division, warns) for name, formula in _FORMULAS.items()]

    columns = [column.tolist() for column in (*scores(Averaging(counts, None), True), support)]
    classes = list(zip(_names(outcomes, chosen, target_names), *columns, strict=False))
    every_row = isinstance(outcomes, ClassOutcomes) and (
        chosen is None or set(chosen) >= set(outcomes.labels)
    )
    averagings = {
        "accuracy" if every_row else "micro avg": Averaging.over(counts, "micro"),
        "macro avg": Averaging.over(counts, "macro"),
        "weighted avg": Averaging.over(counts, "weighted"),
    }
    if isinstance(outcomes, MultilabelOutcomes):
        averagings["samples avg"] = Averaging.of(outcomes, chosen, None, "samples")
    total = support.sum().item()
    averages = [(name, *scores(way, name == "samples avg"), total) for name, way in averagings.items()]
    return _as_dict(classes, averages) if output_dict else _as_text(classes, averages, digits)


def _names(
    outcomes: ClassOutcomes | MultilabelOutcomes, chosen: list[Label] | None, target_names: Values
) -> list[Any]:
    labels = chosen or outcomes.labels
    if target_names is not None:
        if len(target_names) != len(labels):
            mismatch = f"`target_names=` has {len(target_names)} names for {len(labels)} classes."
            if chosen is None:
                raise InputError(f"{mismatch} Say which classes they name in `labels=`.")
            warn(mismatch)
        check_names_order("target_names", target_names, labels)
        return list(target_names)
    # A label that only the predictions have brings their type, where that is wider.
    if chosen is None and len(kinds := set(map(type, labels))) > 1:
        labels = list(map(float if float in kinds else int, labels))
    return [str(label) for label in labels]


def _as_dict(classes: list[Line], averages: list[Line]) -> dict[Any, Any]:
    report: dict[Any, Any] = {
        name: dict(zip(_HEADINGS, map(float, numbers), strict=True)) for name, *numbers in classes + averages
    }
    if averages[0][0] == "accuracy":
        report["accuracy"] = averages[0][1]
    return report


def _as_text(classes: list[Line], averages: list[Line], digits: int) -> str:
    from rich.cells import cell_len  # A Chinese character takes two columns of a terminal.

    def cells(line: Line) -> list[str]:
        name, *scores, support = line
        return [str(name), *(f"{score:.{digits}f}" for score in scores), str(support)]

    blocks = [[["", *_HEADINGS]], list(map(cells, classes)), list(map(cells, averages))]
    if averages[0][0] == "accuracy":
        blocks[2][0][1:3] = "", ""
    width = max(digits, *(cell_len(row[0]) for block in blocks for row in block))

    def printed(row: list[str]) -> str:
        name, *numbers = row
        return " " * (width - cell_len(name)) + name + " " + "".join(f" {cell:>9}" for cell in numbers) + "\n"

    return "\n".join("".join(map(printed, block)) for block in blocks)
