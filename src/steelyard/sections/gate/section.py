"""The gate's checks in the result, in the verdict and in a table."""

from collections.abc import Iterator
from dataclasses import replace

from steelyard.results.requirements import Requirement
from steelyard.results.result import Check, Result
from steelyard.sections.gate.checks import ModelGate
from steelyard.sections.gate.outlook import with_outlook
from steelyard.sections.gate.wording import checks_table, gate_lines
from steelyard.sections.section import Evaluation, Section
from steelyard.wording.table import Table
from steelyard.wording.verdict import Statements
from steelyard.wording.view import View


class Gate(Section):
    part = "top"

    def add(self, result: Result, evaluation: Evaluation) -> Result:
        options = evaluation.options
        gated = [name for name in evaluation.models if options.requirements and not options.is_champion(name)]
        checks = [check for name in gated for check in ModelGate(name, result, evaluation).checks()]
        return replace(result, checks=checks)

    def conclude(self, result: Result, evaluation: Evaluation) -> Result:
        """Put the checks, with those against the champion, in the order of the models and of the rules."""
        models, rules = list(result.models), evaluation.options.requirements
        checks = [_after_refits(check, result) if result.is_refitted else check for check in result.checks]
        checks.sort(key=lambda check: (models.index(check.model), _position(check, rules)))
        return replace(result, checks=checks)

    def verdict(self, view: View) -> Statements:
        return gate_lines(view)

    def tables(self, view: View) -> Iterator[Table]:
        yield checks_table(view)


def _position(check: Check, rules: list[Requirement]) -> int:
    """Where a check's rule was given. One that the gate added comes last."""
    known = [(rule.metric, rule.target, rule.versus, rule.each is not None) for rule in rules]
    own = check.metric, check.target, check.versus, check.each
    return known.index(own) if own in known else len(known)


def _after_refits(check: Check, result: Result) -> Check:
    """The check with a new outlook, since folds and runs have moved its value and its bound."""
    if check.versus is not None:
        return check
    risk = 1 - result.level
    return with_outlook(replace(check, outlook=None, rows_needed=None), None, risk, risk)
