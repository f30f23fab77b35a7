"""The points that a plot on the page names under the pointer, thinned so that the page stays small."""

from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from steelyard.drawing.panel import Panel
from steelyard.drawing.readout import Readout
from steelyard.rows.column import Array, Floats

# A plot's long curves share this many points, and none of them needs points closer than this.
_MOST_POINTS, _CLOSEST = 170, 4
_FEW = 30


def packed_readouts(panel: Panel) -> str:
    """JSON for an attribute: each curve's name, its titles, and for each point x, the ys and the texts.

    Call it once the axes have their place, since x and y are those of the picture.
    """
    long = sum(np.size(readout.x) > _FEW for readout in panel.readouts)
    most = _MOST_POINTS // max(long, 2)
    curves = [[each.name, list(each.fields), _points(panel, each, most)] for each in panel.readouts]
    curves = [curve for curve in curves if curve[-1]]
    return htmlsafe_json_dumps(curves, separators=(",", ":"), ensure_ascii=False) if curves else ""


def _points(panel: Panel, readout: Readout, most: int) -> list[list[Any]]:
    ax, x = panel.ax, np.ravel(readout.x)
    lines = np.array([ax.transData.transform(np.column_stack([x, y])) for y in np.atleast_2d(readout.y)])
    low, high = ax.bbox.get_points()
    in_view = np.flatnonzero(((lines >= low - 0.5) & (lines <= high + 0.5)).all(axis=(0, 2)))
    kept = in_view[_spaced(lines[:, in_view], most)] if len(in_view) > _FEW else in_view
    across = lines[0, kept, 0].round().astype(int).tolist()
    down = (ax.figure.bbox.height - lines[:, kept, 1]).round().astype(int).T.tolist()
    texts = [[word(values[at]) for at in kept.tolist()] for values, word in readout.fields.values()]
    return list(map(list, zip(across, down, *texts, strict=True)))


def _spaced(lines: Floats, most: int) -> Array:
    """Mark the first point, the last, and those at even distances between them."""
    steps = np.abs(np.diff(lines, axis=1)).sum(axis=2).mean(axis=0)
    passed = np.floor(np.cumsum(steps) / max(_CLOSEST, steps.sum() / most))
    return np.concatenate([[True], np.diff(passed, prepend=0)[:-1] > 0, [True]])
