"""The flags, each declared once for all the commands that take it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from steelyard.messages import Message

_COLUMNS, _CLASSES, _SAMPLE = Message("Columns"), Message("Classes"), Message("The sample")
_CUT, _INTERVALS = Message("Threshold: a number, or one goal"), Message("Metrics and intervals")
_COSTS = Message("Costs: they price any threshold, or alone choose the cheapest")
_FILES, _OUTPUT = Message("Reading files"), Message("Output")


def flag(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


Text = str | None
Texts = list[str] | None
Number = float | None

Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...",
        help=Message("CSV, TSV, Excel, Parquet, Arrow or JSON; a glob; or - for standard input."),
    ),
]

Truth = Annotated[Text, flag(_COLUMNS, "COL", "What really happened. COL,COL,... is a one-hot truth.")]
Pred = Annotated[Texts, flag(_COLUMNS, "COL", "Predicted labels or numbers. Repeat for more models.")]
Score = Annotated[
    Texts, flag(_COLUMNS, "COL", "A score that is higher for the positive class. Repeat for more models.")
]
Proba = Annotated[
    Texts, flag(_COLUMNS, "COL,COL,...", "One probability a class. Start with NAME= to name the model.")
]
Logits = Annotated[
    Texts,
    flag(_COLUMNS, "COL,COL,...", "Like --proba, before the softmax. One number a row is a binary logit."),
]
Quantiles = Annotated[
    Texts,
    flag(
        _COLUMNS, "0.1=COL,0.9=COL", "A forecast's column for each level. Start with NAME: to name the model."
    ),
]
Model = Annotated[
    Text, flag(_COLUMNS, "COL", "For long format: the column that names the model. Needs --on.")
]
Fold = Annotated[Text, flag(_COLUMNS, "COL", "For out-of-fold predictions: the fold that held each row out.")]
Run = Annotated[Text, flag(_COLUMNS, "COL", "The training run, such as the seed. Needs --on.")]
By = Annotated[
    Texts, flag(_COLUMNS, "COL", 'Slice by this column, or by several crossed: "sex*age". Repeat for more.')
]
Categorical = Annotated[
    Texts, flag(_COLUMNS, "COL,COL,...", "These columns hold codes, so never cut them into bands.")
]
Explore = Annotated[
    Text, flag(_COLUMNS, "all|COL,COL,...", "Search these columns, singly and in pairs, for weak spots.")
]
Fairness = Annotated[
    Texts,
    flag(_COLUMNS, "COL[=GROUP]", "Compare each group with this one, or else with the largest."),
]
Time = Annotated[Text, flag(_COLUMNS, "COL", "Each row's date: judge each period, and find any change.")]
Period = Annotated[Text, flag(_COLUMNS, "UNIT", "day, week, month, quarter or year. Chosen if left out.")]

Positive = Annotated[
    Text, flag(_CLASSES, "LABEL", "The class to find. Needed unless the labels are 0/1 or true/false.")
]
Labels = Annotated[
    Text, flag(_CLASSES, "A,B,...", "The classes in order, perhaps with names: 0=stayed,1=left.")
]
Ignore = Annotated[
    Texts, flag(_CLASSES, "LABEL", "Leave out the rows with this truth, such as padding. Repeat for more.")
]
LowerIsPositive = Annotated[
    bool,
    flag(_CLASSES, None, "A lower --score means positive, as with scorecard points.", "--lower-is-positive"),
]
Task = Annotated[Text, flag(_CLASSES, "TASK", "binary, multiclass, multilabel or regression.", "--task")]

Threshold = Annotated[
    Texts, flag(_CUT, "NUMBER", "Flag rows at or above this; MODEL=NUMBER for one model. Default 0.5.")
]
Maximize = Annotated[Text, flag(_CUT, "METRIC", "The best f1, fbeta or youden.")]
Beta = Annotated[
    Number, flag(_CUT, "NUMBER", "With fbeta, how many times more recall matters than precision.")
]
MinRecall = Annotated[Text, flag(_CUT, "SHARE", "Keep at least this recall on new rows.")]
MinPrecision = Annotated[Text, flag(_CUT, "SHARE", "Keep at least this precision on new rows.")]
MaxFpr = Annotated[Text, flag(_CUT, "SHARE", "Keep the false positive rate under this on new rows.")]
Budget = Annotated[Text, flag(_CUT, "N", "Flag at most this many rows, or a share such as 5%.")]
CostFp = Annotated[Text, flag(_COSTS, "AMOUNT", "What a false alarm costs: a number or a column.")]
CostFn = Annotated[Text, flag(_COSTS, "AMOUNT", "What a miss costs: a number or a column.")]

Weight = Annotated[Text, flag(_SAMPLE, "COL", "Sampling weights.")]
Frequency = Annotated[Text, flag(_SAMPLE, "COL", "How many rows each line stands for.")]
Cluster = Annotated[Text, flag(_SAMPLE, "COL", "The independent unit, such as the customer.")]
Prevalence = Annotated[Text, flag(_SAMPLE, "SHARE", "The share of positives where the model will run.")]
Reference = Annotated[
    Text, flag(_SAMPLE, "FILE", "Earlier scores in the same columns, to measure the shift (PSI).")
]
Missing = Annotated[
    Text, flag(_SAMPLE, "error|drop", "What to do about rows with a missing value. Default error.")
]

Metrics = Annotated[
    Texts, flag(_INTERVALS, "KEY,KEY,...", "Show only these. The verdict rests on the first.")
]
Require = Annotated[
    Texts, flag(_INTERVALS, "RULE", 'Exit with 1 unless this surely holds, as in "recall>=0.8".')
]
Champion = Annotated[
    Text,
    flag(
        _INTERVALS, "MODEL|FILE", 'The model or saved report to beat, for a rule such as "no_drop(recall)".'
    ),
]
Level = Annotated[Text, flag(_INTERVALS, "SHARE", "The confidence level. Default 0.95.")]
Interval = Annotated[Text, flag(_INTERVALS, "auto|delong|none", "How to compute intervals. Default auto.")]
Replicates = Annotated[
    int | None, flag(_INTERVALS, "N", "Draws for an interval with no closed form. Default 1000.")
]
Rng = Annotated[
    int | None, flag(_INTERVALS, "N", "The seed of whatever is random. Default 0.", "--rng", "--seed")
]

On = Annotated[
    Text,
    flag(_FILES, "COL", "The id that pairs the rows of --model, --run or --fold, or else joins the files."),
]
Sheet = Annotated[Text, flag(_FILES, "NAME", "The Excel sheet, by name or number.")]
Encoding = Annotated[Text, flag(_FILES, "NAME", "Such as utf-8 or gb18030, where the file leaves doubt.")]
Separator = Annotated[Text, flag(_FILES, "SIGN", "The sign between cells, or tab.")]
Decimal = Annotated[Text, flag(_FILES, "SIGN", "The decimal point or comma.")]
Memory = Annotated[
    Text, flag(_FILES, "SIZE", "How much to hold, such as 1GB. The rest goes to a temporary folder.")
]
Bins = Annotated[
    int | None, flag(_FILES, "N", "Rank scores in one pass with about N bins, and report the error bound.")
]

Json = Annotated[bool, flag(_OUTPUT, None, "Print JSON, not tables.", "--json")]
Full = Annotated[bool, flag(_OUTPUT, None, "Print every metric, table and finding.", "--full")]
Output = Annotated[
    list[Path] | None, flag(_OUTPUT, "FILE", "Also write .html, .json, .md, .csv or .xlsx.", "-o", "--output")
]
RowsOut = Annotated[
    Path | None, flag(_OUTPUT, "FILE", "Write each row's outcome to a CSV, worst mistakes first.")
]
Lang = Annotated[Text, flag(_OUTPUT, "en|zh", "The language. Default en.")]
