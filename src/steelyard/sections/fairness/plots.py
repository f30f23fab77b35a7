"""Each group's gaps to the reference, as dots on their intervals."""

import numpy as np

from steelyard.drawing.dots import dots_of_model, rings, value_axis
from steelyard.drawing.panel import Panel
from steelyard.drawing.subject import PlotKind, Subject, never
from steelyard.families.catalogue import GAP
from steelyard.inference.estimate import Estimate
from steelyard.sections.fairness.section import in_one_unit, leading_groups

_MOST_LINES = 20


def fairness(panel: Panel, subject: Subject) -> None:
    """A line for each metric under each group. Of many, those with a clear gap and the largest show."""
    view, columns, names = subject.view, subject.result.fairness, [each.name for each in subject.series]
    keys = in_one_unit(view, next(iter(columns.values())), names[0])
    most = max(_MOST_LINES // (len(keys) * len(columns)), 1)
    groups = [(title, group) for title in columns for group in leading_groups(columns[title], names, most)]
    lines = [(columns[title], group, key + GAP) for title, group in groups for key in keys]
    height, clear = len(keys) + 1, []
    below_names = np.flatnonzero(np.arange(height * len(groups)) % height)
    for series in subject.series:
        gaps = [column.models[series.name][group].get(key, Estimate()) for column, group, key in lines]
        places = dots_of_model(panel, subject, series, below_names.tolist(), gaps)
        clear += [
            (gap.value, place)
            for gap, place, (column, group, key) in zip(gaps, places, lines, strict=True)
            if key in column.clear[series.name].get(group, ())
        ]
    panel.upright(0, panel.say("key.no_difference"))
    rings(panel, clear, view.say("fairness.plot.clear"))
    rows = height * len(groups)
    panel.stripe(range(0, rows, height))
    named = [
        ("" if len(columns) == 1 else f"{panel.column(title)} = ") + view.slice_name(group)
        for title, group in groups
    ]
    metrics = panel.names(map(view.metric_name, keys), rows)
    labels = [label for group in panel.names(named, rows) for label in (group, *metrics)]
    panel.rows(labels, max(1.4, 0.5 + 0.7 * len(names)))
    for name in panel.ax.get_yticklabels()[::height]:
        name.set_fontweight("bold")
    references = [view.quoted_slice(each.reference, panel.column(title)) for title, each in columns.items()]
    panel.title = view.say("fairness.title.gaps", reference=view.listed(references))
    if len(groups) < (count := sum(len(column.rows) - 1 for column in columns.values())):
        panel.title = view.say("fairness.plot.cut", title=panel.title, shown=len(groups), total=count)
    value_axis(panel, view, view.say("fairness.plot.axis"))
    panel.corner = "outside"


PLOTS = {
    "fairness": PlotKind(fairness, "`fairness=`", lambda result, _: result.fairness, most=4, on_page=never)
}
