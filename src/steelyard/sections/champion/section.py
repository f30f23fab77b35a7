"""The change against the champion: in the result, at the head of the verdict, and in tables."""

from collections.abc import Iterator
from dataclasses import replace

from steelyard.results.result import Result
from steelyard.sections.champion.challenge import Challenge
from steelyard.sections.champion.changes import changes_from_champion
from steelyard.sections.champion.checks import champion_checks
from steelyard.sections.champion.wording import champion_lines, changes_table, rows_table
from steelyard.sections.section import Evaluation, Section, need
from steelyard.wording.table import Table
from steelyard.wording.verdict import Statements
from steelyard.wording.view import View


class AgainstChampion(Section):
    part = "top"

    def conclude(self, result: Result, evaluation: Evaluation) -> Result:
        given = evaluation.options.champion
        if given is None:
            return result
        challenge = Challenge.of(result, evaluation)
        checks = [*result.checks, *champion_checks(challenge)]
        file = given.path.name if given.path and not challenge.is_paired else None
        return replace(result, checks=checks, champion=changes_from_champion(challenge, checks, file))

    def methods(self, result: Result) -> Iterator[tuple[str, str]]:
        if result.champion and not result.champion.paired:
            yield from ((change.method, change.metric) for change in result.champion.changes)

    def check(self, result: Result) -> None:
        if champion := result.champion:
            named = {change.model for change in champion.changes} | champion.by_row.keys()
            need(champion.changes and named <= result.models.keys(), "it speaks of a model that it lacks")

    def verdict(self, view: View) -> Statements:
        return champion_lines(view, view.result.champion) if view.result.champion else []

    def tables(self, view: View) -> Iterator[Table]:
        if champion := view.result.champion:
            yield changes_table(view, champion)
            yield rows_table(view, champion)
