"""A saved report opens again, whichever of its fields are null."""

import dataclasses
import typing

import numpy as np

import steelyard as sy
from steelyard.results.result import Result


def stored_classes(kind):
    if dataclasses.is_dataclass(kind):
        yield kind
    for part in (
        typing.get_type_hints(kind).values() if dataclasses.is_dataclass(kind) else typing.get_args(kind)
    ):
        yield from stored_classes(part)


def test_every_field_that_may_be_null_has_a_default():
    """Nulls are left out before a report is read."""
    lacking = [
        f"{kind.__name__}.{field.name}"
        for kind in set(stored_classes(Result))
        for field in dataclasses.fields(kind)
        if type(None) in typing.get_args(typing.get_type_hints(kind)[field.name])
        and field.default is dataclasses.MISSING
    ]
    assert lacking == []


def test_an_index_of_time_and_a_spot_of_missing_values_reopen():
    rng = np.random.default_rng(0)
    score, income = rng.random(4_000), np.where(np.arange(4_000) % 5, rng.random(4_000), np.nan)
    truth = rng.random(4_000) < np.where(np.isnan(income), 1 - score, score)
    report = sy.evaluate(truth, score=score, time=np.arange(4_000) // 500, explore={"income": income})
    assert "income is missing" in report.verdict
    assert str(sy.Report.from_dict(report.to_dict())) == str(report)
