"""`steelyard apply`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from steelyard.cli import flags
from steelyard.errors import InputError, as_flags
from steelyard.messages import Message, translated

_APPLYING = Message("Applying")


def apply(
    report: Annotated[
        str, typer.Argument(metavar="REPORT.json", help=Message("A report saved with --json or -o."))
    ],
    files: flags.Files,
    output: Annotated[
        Path,
        flags.flag(
            _APPLYING, "OUT.csv", "The file to write: every row, with the new columns.", "-o", "--output"
        ),
    ],
    model: Annotated[
        flags.Text, flags.flag(_APPLYING, "NAME", "The model, where the report has several.")
    ] = None,
    score: Annotated[
        flags.Text,
        flags.flag(
            _APPLYING,
            "COL[,COL...]",
            "The new scores, probabilities or logits. By default, the report's columns.",
        ),
    ] = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
    separator: flags.Separator = None,
    decimal: flags.Decimal = None,
    lang: flags.Lang = None,
) -> None:
    """Put a saved report's threshold on new scores, and give their recalibrated probabilities."""
    from steelyard.api.applying import applied, as_scores, chosen_model, score_columns
    from steelyard.api.report import Report, check_output
    from steelyard.cli.arguments import column_list
    from steelyard.results.options import check_language
    from steelyard.sources.extending import write_extended
    from steelyard.sources.files import FileOptions, formats, gathering, reader
    from steelyard.sources.tables import input_files
    from steelyard.sources.wanted import Wanted
    from steelyard.wording.inert import printable

    check_output(output, [report, *input_files(files)], (".csv",))
    result = Report.load(report).result
    lang = check_language(lang or result.lang)
    name = chosen_model(result, model)
    own, named = score_columns(result, name), column_list(score or "")
    # The report's own columns keep their meaning in whatever order they are named.
    columns = named if named and sorted(named) != sorted(own) else own
    if not columns:
        raise InputError("The report does not say which columns hold the scores. Name them in `score=`.")
    sources = formats.open_sources(files, FileOptions(encoding, sheet, separator, decimal), columns)
    for source in sources:
        source.is_copied = True
    if named and score in sources[0].names:  # The name of one column may hold a comma.
        columns = [str(score)]
    try:
        table = reader.TableReader(sources, Wanted((), tuple(columns)))
    except InputError as error:
        mend = Message(" Name the new scores in `score=`.") if not named else ""
        raise InputError("{error}{mend}", error=error, mend=mend) from None
    frame, notes = applied(result, name, as_scores(gathering.whole_columns(table), columns))
    given = result.models[name].output
    if columns == ["score"] and not (given and given.kind == "logits"):  # The file has that column already.
        frame = frame.drop("score", strict=False)
    for note in notes + write_extended(output, sources, frame):
        print(printable(as_flags(translated(Message("Note: {note}", note=note), lang))), file=sys.stderr)
    print(translated(Message("Wrote {path}", path=printable(output)), lang), file=sys.stderr)
