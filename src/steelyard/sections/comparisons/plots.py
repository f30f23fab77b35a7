"""The differences between models, as dots on their intervals."""

from steelyard.drawing.colours import GREY, ink
from steelyard.drawing.dots import dots_with_intervals, value_axis
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject, never
from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate

MOST_PAIRS = 10


def compare(panel: Panel, subject: Subject) -> None:
    """Draw the paired differences, since overlapping intervals are no test, or else each model's value."""
    result = subject.result
    pairs = _pairs(subject)
    if not pairs:
        for at, series in enumerate(subject.series):
            dots_with_intervals(panel, [at], [series.model.metrics[result.primary]], None, series.colour, "o")
        panel.rows([panel.name(series.name) for series in subject.series], 2)
        value_axis(panel, subject.view, subject.view.metric_title(result.primary))
        return
    real = [subject.view.winner(pair) is not None for pair in pairs]
    for wanted, key, colour, marker in ((True, "real", ink(), "D"), (False, "unclear", GREY, "o")):
        if rows := [at for at, is_real in enumerate(real) if is_real == wanted]:
            gaps = [Estimate(pairs[at].difference, pairs[at].low, pairs[at].high) for at in rows]
            dots_with_intervals(panel, rows, gaps, panel.say(f"key.{key}"), colour, marker)
    panel.upright(0, panel.say("key.no_difference"))
    panel.rows([f"{panel.name(pair.a)}\n− {panel.name(pair.b, 0.9)}" for pair in pairs], 3.2)
    value_axis(
        panel, subject.view, panel.say("axis.difference", name=subject.view.metric_name(result.primary))
    )
    panel.corner = "outside"


def _pairs(subject: Subject) -> list[Comparison]:
    """The tests to draw: every pair of a few models, or else the best against each of the others."""
    result, names = subject.result, {series.name for series in subject.series}
    pairs = [
        pair for pair in result.comparisons if pair.metric == result.primary and {pair.a, pair.b} <= names
    ]
    best = next(name for name in subject.view.ranked if name in names)
    return pairs if len(pairs) <= MOST_PAIRS else [pair for pair in pairs if best in (pair.a, pair.b)]


PLOTS = {
    "compare": PlotKind(compare, "several models", lambda result, _: len(result.models) > 1, on_page=never)
}
