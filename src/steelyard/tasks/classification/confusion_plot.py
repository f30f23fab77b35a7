"""The confusion matrix, or with many classes the pairs most often confused."""

import heapq
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from steelyard.drawing.colours import Style, ink_on
from steelyard.drawing.fonts import ems
from steelyard.drawing.labels import breaks_cleanly, labels_for, line_count
from steelyard.drawing.panel import LEADING, Panel
from steelyard.drawing.subject import PlotKind, Subject, never
from steelyard.formulas.counts import ratio
from steelyard.messages import Message
from steelyard.results.result import Language, Matrix
from steelyard.rows.column import Array
from steelyard.wording.inert import plain
from steelyard.wording.numbers import amount, percent

MOST_CLASSES = 12
MOST_PAIRS = 10
_UNITS = {"en": {"G": 1e9, "M": 1e6, "k": 1e3}, "zh": {"亿": 1e8, "万": 1e4}}


def heatmap(
    panel: Panel, shade: Array, names: Sequence[object], style: Style, rotation: Any = None
) -> AxesImage:
    """Unless a `rotation` is given, the columns are named in whichever way has room."""
    usual: Style = {"interpolation": "none", "origin": "upper"}
    image = panel.ax.imshow(shade, **usual | style)
    down = panel.names(names, len(names))
    across, turn = down, {"rotation": rotation}
    if rotation is None:
        down, across, turn = _arranged(panel, names, down)
    panel.ticks(panel.ax.xaxis, across, **turn)
    panel.ticks(panel.ax.yaxis, down)
    panel.lines = len(names) * max(1.5, LEADING * max(map(line_count, down)) + 0.4)
    panel.axis_labels(panel.say("axis.predicted_class"), panel.say("axis.true_class"))
    panel.ax.grid(False)
    return image


def _column_ems(panel: Panel, down: Sequence[str]) -> float:
    """A figure that grows makes room for the rows' names, and any other gives it up from the columns."""
    width = panel.width if panel.ax.get_aspect() == "auto" else min(panel.width, panel.height)
    return (width - (0 if panel.grows else 3 + max(map(ems, down)))) / len(down)


def _arranged(panel: Panel, names: Sequence[object], down: list[str]) -> tuple[list[str], list[str], Style]:
    """The rows' labels and the columns', which are level, else slanted, else only the rows' numbers."""
    width, whole = _column_ems(panel, down) - 0.4, list(map(plain, names))
    if max(map(ems, whole)) <= width or (
        width >= 4 and all(breaks_cleanly(name, width, 3) for name in whole)
    ):
        return down, labels_for(whole, width, 3), {}
    if max(map(line_count, down)) == 1:
        slant = 45 if width > 1.2 else 90
        return down, down, {"rotation": slant, "ha": "right", "va": "center", "rotation_mode": "anchor"}
    numbers = [str(at) for at in range(1, len(names) + 1)]
    return [f"{label} [{number}]" for label, number in zip(down, numbers, strict=True)], numbers, {}


def write_cells(panel: Panel, image: AxesImage, text_of: Callable[[int, int], str], style: Style) -> Array:
    """Write a text on each cell, in a colour that shows on it, and return the matrix of texts."""
    colours = image.to_rgba(np.ma.asarray(image.get_array()))
    texts = np.empty(colours.shape[:2], object)
    for row, column in np.ndindex(texts.shape):
        usual = {
            "ha": "center",
            "va": "center",
            "color": ink_on(colours[row, column], panel.ax.get_facecolor()),
        }
        texts[row, column] = panel.text(column, row, text_of(row, column), **usual | style)
    return texts


def confusion(panel: Panel, subject: Subject) -> None:
    matrix = subject.first.model.confusion
    assert matrix is not None
    names = dict(zip(subject.result.labels, subject.result.names, strict=True))
    ordered = [names[label] for label in matrix.labels]
    (_matrix if len(ordered) <= MOST_CLASSES else _pairs)(panel, matrix, ordered)


def _matrix(panel: Panel, matrix: Matrix, names: list[str]) -> None:
    size = len(names)
    counts = np.zeros((size, size))
    for row, column, count in matrix.entries():
        counts[row, column] = count
    shares = np.nan_to_num(ratio(counts, counts.sum(axis=1, keepdims=True)))
    image = heatmap(panel, shares, names, {"cmap": panel.shades, "vmin": 0, "vmax": 1, "aspect": "auto"})
    panel.ax.tick_params(length=0)
    column_ems = _column_ems(panel, [label.get_text() for label in panel.ax.get_yticklabels()])

    def text_of(row: int, column: int) -> str:
        count = counts[row, column]
        if size <= 4:
            return f"{amount(count)}\n{percent(shares[row, column])}" if count else "0"
        return (amount(count) if count < 10_000 else _brief(count, panel.lang)) if count else ""

    widest = max(ems(text_of(*cell)) for cell in np.ndindex(counts.shape))
    tight = "x-small" if widest > 1.2 * column_ems else "small" if widest > 0.9 * column_ems else "medium"
    write_cells(panel, image, text_of, {"fontsize": tight})


def _brief(count: float, lang: Language) -> str:
    unit, size = next((unit, size) for unit, size in _UNITS[lang].items() if count >= 0.9995 * size)
    return f"{count / size:.{1 if count < 9.95 * size else 0}f}{unit}"


def _pairs(panel: Panel, matrix: Matrix, names: list[str]) -> None:
    mistakes = [cell for cell in matrix.entries() if cell[0] != cell[1]]
    pairs = heapq.nlargest(MOST_PAIRS, mistakes, lambda cell: cell[2])
    panel.title = panel.say("title.confused")
    if not pairs:
        panel.text(0.5, 0.5, panel.say("no_confusion"), ha="center", transform=panel.ax.transAxes)
        panel.ax.set_axis_off()
        return
    if len(pairs) < len(mistakes):
        panel.notes.append(panel.say("note.pairs", shown=len(pairs), count=len(mistakes)))
    panel.rows(panel.pair_names([(names[truth], names[guess]) for truth, guess, _ in pairs], "→"), 1.8)
    counts = [count for _, _, count in pairs]
    panel.ax.barh(range(len(pairs)), counts, height=0.65, color=panel.shades(0.75))
    for at, count in enumerate(counts):
        panel.text(count + 0.02 * counts[0], at, amount(count), va="center")
    panel.ax.set_xlim(0, counts[0] * (1.08 + 0.08 * ems(amount(counts[0]))))
    panel.ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    panel.axis_labels(panel.say("axis.confused"))


CONFUSION = PlotKind(
    confusion,
    Message("predicted classes, or scores and a `threshold=`"),
    lambda _, model: model.confusion,
    never,
    on_page=never,
)
