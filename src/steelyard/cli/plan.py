"""`steelyard plan`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from steelyard.cli import flags
from steelyard.messages import Message

_GUESSES = Message("What you want and expect")


def plan(
    metric: Annotated[
        str, typer.Argument(metavar="METRIC", help=Message("Such as recall, f1, roc_auc or mean."))
    ],
    margin: Annotated[
        str, flags.flag(_GUESSES, "NUMBER", "Half the width of the interval, as in 0.03 for ±0.03.")
    ],
    expect: Annotated[
        flags.Text, flags.flag(_GUESSES, "SHARE", "The value that you expect. A mean needs none.")
    ] = None,
    prevalence: Annotated[
        flags.Text, flags.flag(_GUESSES, "SHARE", "The share of rows that are positive.")
    ] = None,
    selection_rate: Annotated[
        flags.Text,
        flags.flag(_GUESSES, "SHARE", "The share of rows that are flagged. Default the prevalence."),
    ] = None,
    sd: Annotated[
        flags.Number,
        flags.flag(_GUESSES, "NUMBER", "For a mean, the standard deviation of the rows' values."),
    ] = None,
    level: flags.Level = None,
    as_json: Annotated[bool, flags.flag("Output", None, "Print JSON, not sentences.", "--json")] = False,
    lang: flags.Lang = None,
) -> None:
    """Work out how many rows are needed to measure a metric to within a margin."""
    given = {name: value for name, value in locals().items() if name != "as_json"}

    from steelyard.api import planning
    from steelyard.cli.arguments import as_options

    answer = planning.plan(**as_options(given))
    print(json.dumps(asdict(answer)) if as_json else answer)
