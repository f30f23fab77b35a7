"""The confusion matrix, or with many classes the pairs most often confused."""

import heapq
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from steelyard.drawing.colours import Style, ink_on, shades
from steelyard.drawing.fonts import ems
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject, never
from steelyard.formulas.counts import ratio
from steelyard.results.result import Matrix
from steelyard.rows.column import Array
from steelyard.wording.numbers import amount, percent

MOST_CLASSES = 12
MOST_PAIRS = 10


def heatmap(panel: Panel, shade: Array, names: Sequence[str], style: Style, **tick_style: Any) -> AxesImage:
    usual: Style = {"interpolation": "none", "origin": "upper"}
    image = panel.ax.imshow(shade, **usual | style)
    panel.ticks(panel.ax.xaxis, names, **tick_style)
    panel.ticks(panel.ax.yaxis, names)
    panel.axis_labels(panel.say("axis.predicted_class"), panel.say("axis.true_class"))
    panel.ax.grid(False)
    return image


def write_cells(panel: Panel, image: AxesImage, text_of: Callable[[int, int], str], style: Style) -> Array:
    """Write a text on each cell, in a colour that shows on it, and return the matrix of texts."""
    colours = image.to_rgba(np.ma.asarray(image.get_array()))
    # A cell that has no colour, as zero has none on a log scale, shows the axes.
    colours[colours[..., 3] == 0] = to_rgba(panel.ax.get_facecolor())
    texts = np.empty(colours.shape[:2], object)
    for row, column in np.ndindex(texts.shape):
        usual = {"ha": "center", "va": "center", "color": ink_on(colours[row, column])}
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
    names = [panel.name(name, 0.7) for name in names]
    column_ems = (panel.width - 3 - max(map(ems, names))) / size
    crowded = max(map(ems, names)) > column_ems - 0.3
    slant: Style = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    image = heatmap(panel, shares, names, {"cmap": shades(), "vmin": 0, "vmax": 1, "aspect": "auto"}, **slant)
    panel.ax.tick_params(length=0)
    panel.lines = 1.5 * size

    def text_of(row: int, column: int) -> str:
        count = counts[row, column]
        if size <= 4:
            return f"{amount(count)}\n{percent(shares[row, column])}" if count else "0"
        return (amount(count) if count < 10_000 else _brief(count)) if count else ""

    widest = max(ems(text_of(*cell)) for cell in np.ndindex(counts.shape))
    tight = "x-small" if widest > 1.2 * column_ems else "small" if widest > 0.9 * column_ems else "medium"
    write_cells(panel, image, text_of, {"fontsize": tight})


def _brief(count: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6)):
        if count >= 0.9995 * size:
            return f"{count / size:.{1 if count < 9.95 * size else 0}f}{unit}"
    return f"{count / 1e3:.0f}k"


def _pairs(panel: Panel, matrix: Matrix, names: list[str]) -> None:
    cells = matrix.entries()
    pairs = heapq.nlargest(MOST_PAIRS, (cell for cell in cells if cell[0] != cell[1]), lambda cell: cell[2])
    panel.title = panel.say("title.confused")
    if not pairs:
        panel.text(0.5, 0.5, panel.say("no_confusion"), ha="center", transform=panel.ax.transAxes)
        panel.ax.set_axis_off()
        return
    labels = [(panel.name(names[truth], 0.9), panel.name(names[guess], 0.9)) for truth, guess, _ in pairs]
    stacked = max(ems(truth + guess) for truth, guess in labels) > 1.35 * panel.room
    panel.rows([("\n→ " if stacked else " → ").join(pair) for pair in labels], 3 if stacked else 1.8)
    counts = [count for _, _, count in pairs]
    panel.ax.barh(range(len(pairs)), counts, height=0.65, color=shades()(0.75))
    for at, count in enumerate(counts):
        panel.text(count + 0.02 * counts[0], at, amount(count), va="center")
    panel.ax.set_xlim(0, counts[0] * (1.08 + 0.08 * ems(amount(counts[0]))))
    panel.ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    panel.axis_labels(panel.say("axis.confused"))


CONFUSION = PlotKind(
    confusion,
    "predicted classes, or scores and a `threshold=`",
    lambda _, model: model.confusion,
    never,
    on_page=never,
)
