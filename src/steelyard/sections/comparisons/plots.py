"""The differences between models, as dots on their intervals."""

from steelyard.drawing.colours import GREY, ink
from steelyard.drawing.dots import dots_with_intervals, models_as_rows, value_axis
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject, never
from steelyard.inference.answers import Comparison
from steelyard.inference.estimate import Estimate
from steelyard.messages import Message

MOST_PAIRS = 10


def compare(panel: Panel, subject: Subject) -> None:
    """Draw the paired differences, since overlapping intervals are no test, or else each model's value."""
    result = subject.result
    pairs = _pairs(panel, subject)
    if not pairs:
        models_as_rows(panel, subject.view, subject.series)
        return
    real = [subject.view.winner(pair) is not None for pair in pairs]
    for wanted, key, colour, marker in ((True, "real", ink(), "D"), (False, "unclear", GREY, "o")):
        if rows := [at for at, is_real in enumerate(real) if is_real == wanted]:
            gaps = [Estimate(pairs[at].difference, pairs[at].low, pairs[at].high) for at in rows]
            dots_with_intervals(panel, rows, gaps, panel.say(f"key.{key}"), colour, marker)
    panel.upright(0, panel.say("key.no_difference"))
    panel.stripe(range(1, len(pairs), 2))
    panel.rows(panel.pair_names([(pair.a, pair.b) for pair in pairs], "−"), 2.4)
    value_axis(
        panel, subject.view, panel.say("axis.difference", name=subject.view.metric_name(result.ranked_by))
    )
    panel.corner = "outside"


def _pairs(panel: Panel, subject: Subject) -> list[Comparison]:
    """The tests to draw: every pair of a few models, or else the best against each of the others."""
    result, names = subject.result, {series.name for series in subject.series}
    pairs = [
        pair for pair in result.comparisons if pair.metric == result.ranked_by and {pair.a, pair.b} <= names
    ]
    if len(pairs) <= MOST_PAIRS:
        return pairs
    panel.notes.append(panel.say("note.against_best"))
    best = next(name for name in subject.view.ranked if name in names)
    return [pair for pair in pairs if best in (pair.a, pair.b)]


PLOTS = {
    "compare": PlotKind(
        compare, Message("several models"), lambda result, _: len(result.models) > 1, on_page=never
    )
}
