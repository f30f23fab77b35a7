"""`steelyard scores`."""

from typing import Annotated

from steelyard.cli import flags
from steelyard.cli.listing import suggest_command
from steelyard.cli.report import judge_files
from steelyard.messages import Message

_Score = Annotated[
    flags.Texts, flags.flag("Columns", "COL", "One number for each answer. Repeat for more models.")
]
_On = Annotated[
    flags.Text, flags.flag("Columns", "COL", "The item's id. A model's answers to one item are averaged.")
]
_Direction = Annotated[
    bool,
    flags.flag(
        "Direction", None, "Which way is better. Default higher.", "--higher-is-better/--lower-is-better"
    ),
]


def scores(
    files: flags.Files,
    score: _Score = None,
    model: flags.Model = None,
    fold: flags.Fold = None,
    run: flags.Run = None,
    on: _On = None,
    higher_is_better: _Direction = True,
    by: flags.By = None,
    categorical: flags.Categorical = None,
    explore: flags.Explore = None,
    fairness: flags.Fairness = None,
    time: flags.Time = None,
    period: flags.Period = None,
    as_json: flags.Json = False,
    full: flags.Full = False,
    output: flags.Output = None,
    rows_out: flags.RowsOut = None,
    lang: flags.Lang = None,
    weight: flags.Weight = None,
    frequency: flags.Frequency = None,
    cluster: flags.Cluster = None,
    missing: flags.Missing = None,
    require: flags.Require = None,
    champion: flags.Champion = None,
    level: flags.Level = None,
    interval: flags.Interval = None,
    rng: flags.Rng = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    separator: flags.Separator = None,
    decimal: flags.Decimal = None,
    memory: flags.Memory = None,
) -> None:
    """Judge answers that are scored already, as in an LLM evaluation: one number each, and no truth."""
    given = dict(locals())
    if not score:
        suggest_command(given, Message("Name the column of scores with `--score`."), of_scores=True)

    from steelyard.api.scores import evaluate_scores

    judge_files(evaluate_scores, given)
