"""The table of training runs and their sentence. `build` adds the runs to a finished result."""

import math
from collections.abc import Iterator

from steelyard.results.result import Result
from steelyard.sections.section import Section, need
from steelyard.wording.inert import plain
from steelyard.wording.table import Table, part_columns, part_title
from steelyard.wording.view import View


class Runs(Section):
    part = "runs"

    def check(self, result: Result) -> None:
        models = result.models.values()
        need(len({bool(model.runs) for model in models}) == 1, "a model lacks its runs")

    def verdict(self, view: View) -> list[str]:
        counts = {name: len(model.runs) for name, model in view.result.models.items()}
        fewest, most = min(counts.values()), max(counts.values())
        if not (most and view.has_intervals):
            return []
        sentences = [view.say(f"runs.{'alike' if fewest == most else 'unlike'}", fewest=fewest, most=most)]
        if single := [name for name, count in counts.items() if count == 1]:
            sentences.append(view.say("runs.single", models=view.model_list(single)))
        return sentences

    def tables(self, view: View) -> Iterator[Table]:
        columns = [(heading, view.result.models[name].runs, key) for heading, name, key in part_columns(view)]

        def cell(values: dict[str, float | None] | None, key: str) -> str:
            if values is None:
                return ""
            return view.number(math.nan if (value := values.get(key)) is None else value, key)

        names = list(dict.fromkeys(run for _, runs, _ in columns for run in runs))
        rows = [
            [plain(run), *(cell(runs.get(run), key) for _, runs, key in columns)]
            for run in names[: view.most_rows]
        ]
        header = [*view.header("run"), *(heading for heading, _, _ in columns)]
        notes = view.cut_note("runs", len(rows), len(names))
        yield Table("runs", part_title(view, "runs"), header, rows, notes)
