"""What a report says where costs are given: the verdict's first line, and the table of totals."""

import math

from steelyard.inference.estimate import Estimate
from steelyard.results.result import ModelResult, Pricing
from steelyard.tasks.binary.pricing import in_all
from steelyard.tasks.binary.saving import COST, SAVING
from steelyard.wording import numbers
from steelyard.wording.cells import Cell, with_best
from steelyard.wording.inert import plain
from steelyard.wording.table import Table
from steelyard.wording.verdict import Leader, Line, Priority, Statements
from steelyard.wording.view import View


def money_verdict(leader: Leader) -> Statements:
    """What the best model should save on as many new rows, and for the details what it cost on these."""
    view, costs, rows = leader.view, leader.model.costs, leader.view.result.rows
    saving = in_all(leader.estimate(SAVING, on_new_rows=True), rows)
    if costs is None or math.isnan(saving.value):
        return []
    value, low, high = saving.value, saving.low, saving.high
    if low > 0 or (math.isnan(low) and value > 0):
        form = "saves"
    elif high < 0 or (math.isnan(low) and value < 0):
        form, value, low, high = "loses", -value, -high, -low
    else:
        form = "may_save" if value > 0 else "none"
    ends = {"low": numbers.rough_money(low), "high": numbers.rough_money(high)}
    line = leader.line(
        Priority.MONEY,
        f"verdict.money.{form}",
        amount=numbers.rough_money(value),
        range="" if math.isnan(low) else view.say("verdict.money.range", **ends),
        rows=_rows(view),
        policy=view.say(f"verdict.money.{'all' if costs.flagging_all < costs.flagging_none else 'no_row'}"),
    )
    totals = view.say(
        "verdict.money.totals",
        subject=leader.subject,
        cost=numbers.money(costs.total_cost.value),
        none=numbers.money(costs.flagging_none * rows),
        all=numbers.money(costs.flagging_all * rows),
    )
    return [line, *_within_budget(leader, costs), totals]


def _within_budget(leader: Leader, costs: Pricing) -> list[Line]:
    """The saving against flagging no row, where the cheaper policy is one that a budget rules out."""
    goal = leader.model.threshold and leader.model.threshold.goal
    amount = (costs.flagging_none - leader.model.on_new_rows(COST).value) * leader.view.result.rows
    if not (goal and goal.budget is not None and costs.flagging_all < costs.flagging_none and amount > 0):
        return []
    return [leader.line(Priority.MONEY, "verdict.money.budget", amount=numbers.rough_money(amount))]


def money_table(view: View) -> Table:
    """Each model's totals, beside those of the two policies that need no model."""
    rows = view.result.rows
    priced = {name: (model, model.costs) for name, model in view.featured.items() if model.costs}

    def totals(model: ModelResult, costs: Pricing) -> dict[str, Estimate]:
        found = {
            "flagging_none": Estimate(costs.flagging_none * rows),
            "flagging_all": Estimate(costs.flagging_all * rows),
            "total_cost": costs.total_cost,
            "total_saving": costs.total_saving,
        }
        return found | {"expected_saving": in_all(model.on_new_rows(SAVING), rows)}

    columns = [totals(*each) for each in priced.values()]
    directions = {"flagging_none": 0, "flagging_all": 0, "total_cost": -1, "total_saving": 1}
    if any(own["expected_saving"].method == "cross-fitted" for own in columns):
        directions |= {"total_cost": 0, "total_saving": 0, "expected_saving": 1}
    lines = [
        [view.say(f"tables.money.{key}"), *with_best([_cell(own[key]) for own in columns], direction)]
        for key, direction in directions.items()
        if columns
    ]
    notes = [
        *dict.fromkeys(_prices(view, costs) for _, costs in priced.values()),
        view.say("tables.money.note"),
    ]
    header = view.header("metric") + ([*map(plain, priced)] if view.several else view.header("value"))
    return Table(
        "money", view.say("tables.title.money", rows=_rows(view)), header, lines, notes, part="threshold"
    )


def _cell(total: Estimate) -> str:
    value, low, high = map(numbers.money, (total.value, total.low, total.high))
    return Cell(value if math.isnan(total.low) else f"{value} [{low}, {high}]", total)


def _rows(view: View) -> str:
    """The rows that the totals are for, as in "1,200 rows like these"."""
    count, share = view.result.rows, view.result.prevalence
    if share is None:
        return view.say("verdict.money.rows", count=count)
    return view.say("verdict.money.restated_rows", count=count, share=numbers.level(share))


def _prices(view: View, costs: Pricing) -> str:
    alarm, miss = (
        view.say("tables.money.column", column=view.quoted(cost))
        if isinstance(cost, str)
        else f"{cost:,.12g}"
        for cost in (costs.cost_fp, costs.cost_fn)
    )
    return view.say("tables.money.prices", alarm=alarm, miss=miss)
