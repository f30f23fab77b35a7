"""What a file's columns look like, and the command that would report on it.

Each column that could be the truth is tried against the others. A command is suggested only where names and
values together single one out, since a wrong suggestion runs to a plausible report.
"""

from dataclasses import dataclass

import numpy as np

from steelyard.rows.column import Array, Label
from steelyard.rows.logits import USUAL_PADDING
from steelyard.rows.names import find_column
from steelyard.sources.files import FileOptions, Paths, read_with_lists
from steelyard.sources.suggest import columns as names
from steelyard.sources.suggest import networks
from steelyard.sources.suggest.candidates import Candidate, candidate_for, is_confidence
from steelyard.sources.suggest.class_columns import are_logits, by_pattern
from steelyard.sources.suggest.columns import Kind, Profile
from steelyard.sources.suggest.forecasts import quantile_flags
from steelyard.sources.suggest.items import long_format, scores_flags
from steelyard.sources.suggest.measures import ENOUGH_ROWS, is_calibrated
from steelyard.sources.suggest.multilabel import label_lists, multilabel_flags
from steelyard.sources.suggest.refits import refit_columns
from steelyard.sources.suggest.sampling import sampling_flags, stacks_models


@dataclass(frozen=True)
class ColumnSketch:
    name: str
    kind: Kind
    example: Label


@dataclass(frozen=True)
class Suggestion:
    columns: list[ColumnSketch]
    arguments: list[str]
    """The flags that follow the file names. It is empty where no truth and prediction stand out."""
    positive_choices: list[Label]
    """Where the command also needs `--positive`, the two labels. That with the higher scores is first."""
    may_be_raw: bool
    """Whether no column is named like a model's output, so that all may be features."""
    scores: list[str]
    """The flags of `steelyard scores`, where the table holds scored answers."""


def suggest(paths: Paths, options: FileOptions, truth: str | None = None) -> Suggestion:
    """Describe a file and suggest its flags. `truth` is the column that the user has named already."""
    frame, lists = read_with_lists(paths, options, networks.may_matter)
    columns = [Profile(column) for column in frame]
    sketches = [ColumnSketch(column.name, column.kind, column.present[0]) for column in columns]
    may_be_raw = not any(column.is_output for column in columns)
    given = None if truth is None else find_column(truth, [column.name for column in columns])
    sketches += [
        ColumnSketch(name, "list", ", ".join(f"{each:.3g}" for each in rows[0, :5]))
        for name, rows in lists.items()
    ]
    sets, listed = label_lists(paths, options, columns), {sketch.name for sketch in sketches}
    sketches += [
        ColumnSketch(name, "list", ", ".join(map(str, (matrix.headers or [])[:5])))
        for name, matrix in sets.items()
        if name not in listed
    ]
    if flags := multilabel_flags(columns, sets, lists, given):
        return Suggestion(sketches, flags, [], False, [])
    refits = refit_columns(columns)
    columns = [column for column in columns if column not in refits.by_flag.values()]
    scores = [] if given else refits.added_to(scores_flags(columns))
    columns, one_hot = networks.with_one_hot_truth(columns, lists)
    given = given or (one_hot.name if one_hot else None)
    columns, padded = networks.without_padding(columns)
    arguments, choices = _of_any_layout(columns, lists, given, refits.item)
    arguments = refits.added_to(arguments)
    if arguments and arguments[1] == padded:
        arguments.append(f"--ignore={USUAL_PADDING}")
    if one_hot and arguments[1:2] == [one_hot.name] and "--task" not in arguments:
        arguments += ["--task", "multiclass"]
    may_be_raw &= "--quantiles" not in arguments
    return Suggestion(
        sketches, arguments, choices, may_be_raw and not (lists and arguments) and not scores, scores
    )


def _of_any_layout(
    columns: list[Profile], lists: dict[str, Array], given: str | None, repeated: Profile | None
) -> tuple[list[str], list[Label]]:
    """As `_arguments`, with the flags of long format. Models' rows that cannot be paired get no flags.

    `repeated` is the id of rows that several folds or runs predict.
    """
    long = long_format(columns)
    if long is None or (long.has_repeats and long.item is not repeated):
        rest = [column for column in columns if column is not repeated]
        return ([], []) if long or stacks_models(columns) else _arguments(rest, lists, given)
    arguments, choices = _arguments([column for column in columns if column not in long], lists, given)
    outputs = [
        word for word in arguments if word in ("--pred", "--score", "--proba", "--logits", "--quantiles")
    ]
    if not outputs or len(set(outputs)) < len(outputs):  # One column must hold every model's output.
        return [], []
    truths = [column for column in columns if column.name == arguments[1]]
    return (arguments + long.flags, choices) if all(map(long.describes_items, truths)) else ([], [])


def _arguments(
    columns: list[Profile], lists: dict[str, Array], given: str | None
) -> tuple[list[str], list[Label]]:
    """The flags, and the choices for `--positive` where it is needed."""
    with np.errstate(all="ignore"):
        if flags := networks.list_flags(columns, lists, given) or quantile_flags(columns, given):
            return flags, []
        if (chosen := _chosen(columns, given)) is None:
            return [], []
    return [
        *_column_flags(chosen),
        *chosen.options,
        *sampling_flags(chosen, columns),
    ], chosen.positive_choices


def _chosen(columns: list[Profile], given: str | None) -> Candidate | None:
    usable = [column for column in columns if column.kind not in ("id", "date", "text")]
    _mark_labels_with_confidence(usable, given)
    truths = [column for column in usable if column.name == given or (not given and _may_be_truth(column))]
    if named := [truth for truth in truths if _is_named_as_truth(truth, usable)]:
        truths = named
    if sum(_has_namesake(truth, usable) for truth in named) > 1:
        return None  # Each of several targets has its own prediction.
    candidates = [
        candidate
        for truth in truths
        if truth.distinct > 1 and (candidate := candidate_for(truth, _outputs(truth, usable, bool(given))))
        if named or given or _is_plausible(candidate)
    ]
    return _single_out(candidates)


def _mark_labels_with_confidence(columns: list[Profile], given: str | None) -> None:
    """In `label` beside `score`, as classifier pipelines write them, the label is the prediction."""
    by_words = {column.words: column for column in columns}
    label, score = by_words.get("label"), by_words.get("score") or by_words.get("confidence")
    if not (label and score and label.name != given and score.kind == "probability"):
        return
    has_other_pred = any(column.is_named(names.PREDICTION) for column in columns)
    if not has_other_pred and (label.distinct > 2 or is_confidence(score)):
        label.is_output = True


def _may_be_truth(column: Profile) -> bool:
    if column.is_named(names.TRUTH):
        return not (column.has_fractions and column.is_named(names.PROBABILITY))
    is_id = column.is_named(names.ID) and not column.is_named(names.LIKELY_TRUTH)
    return not (column.is_output or is_id or column.is_named(names.BYPRODUCT))


def _is_named_as_truth(truth: Profile, columns: list[Profile]) -> bool:
    if truth.is_named(names.TRUTH):
        return True
    return not truth.is_named(names.LIKELY_TRUTH) and _has_namesake(truth, columns)


def _has_namesake(truth: Profile, columns: list[Profile]) -> bool:
    """Whether a prediction is named after this column, as `price_pred` is after `price` or `true_price`."""
    return bool(truth.subject) and any(
        column.is_output and column.subject == truth.subject for column in columns
    )


def _outputs(truth: Profile, columns: list[Profile], is_given: bool) -> list[Profile]:
    """The columns that may predict `truth`. Without telling names, they might all be features."""
    others = [c for c in columns if c is not truth and not c.is_named(names.BYPRODUCT, names.TRUTH)]
    groups = [] if truth.has_fractions else by_pattern(truth.labels, columns).values()
    of_classes = [c for group in groups if len(group) == truth.distinct for c in group.values()]
    unnamed = [c for c in others if not c.is_output and not c.is_named(names.ATTRIBUTE, names.ID)]
    has_features = sum(column.kind == "number" for column in unnamed) > (3 if truth.kind == "number" else 1)
    has_named = any(column.is_named(names.PREDICTION, names.PROBABILITY, names.SCORE) for column in others)
    if has_features or has_named:
        unnamed = []
    elif not (is_given or truth.is_named(names.TRUTH, names.LIKELY_TRUTH)):
        # Of two columns with the same kind of values, either might be the truth.
        unnamed = [column for column in unnamed if column.kind == "probability" and truth.distinct == 2]
    unnamed = [column for column in unnamed if not column.is_named(names.LIKELY_TRUTH)]
    return [
        column
        for column in columns
        if column is not truth
        if column in of_classes or column in unnamed or (column.is_output and column in others)
        or (of_classes and column.kind == "probability" and " " not in column.words and truth.distinct > 2)
    ]  # fmt: skip


def _is_plausible(candidate: Candidate) -> bool:
    """Whether a column that is not named as the truth behaves as one."""
    truth, association = candidate.truth, candidate.association
    if truth.is_named(names.ATTRIBUTE) and not (
        candidate.tables or (candidate.preds and not truth.is_numeric)
    ):
        return False
    # Several columns that are only called scores, such as exam marks, are more likely features.
    marks = [c for c in candidate.scores + candidate.preds if c.is_named(names.SCORE) and c.kind == "number"]
    if len(marks) > 1 and not truth.is_named(names.LIKELY_TRUTH):
        return False
    if len(truth.present) < ENOUGH_ROWS:
        return True
    # A column that the model gets right on every row is more likely made from its output.
    if association.strength > 1 - 1e-9:
        return False
    has_own_labels = bool(candidate.preds or candidate.tables) and not truth.is_numeric
    is_clear = association.is_clear and association.strength > 0
    return is_clear or has_own_labels or truth.words in ("y", "label", "labels", "target")


def _single_out(candidates: list[Candidate]) -> Candidate | None:
    """Narrow the candidates by each sign of the truth in turn. If several remain, there is no answer."""
    best = max((candidate.association.strength for candidate in candidates), default=0.0)
    signs = (
        lambda c: c.association.is_clear,
        lambda c: bool(c.tables or c.preds) and not c.truth.is_numeric,
        lambda c: c.association.strength >= best / 3,
        lambda c: c.truth.is_named(names.LIKELY_TRUTH),
        _has_calibrated_score,
    )
    for sign in signs:
        candidates = list(filter(sign, candidates)) or candidates
    return candidates[0] if len(candidates) == 1 else None


def _has_calibrated_score(candidate: Candidate) -> bool:
    probabilities = [*candidate.scores, *(table[1] for table in candidate.tables.values())]
    return candidate.truth.distinct == 2 and any(
        column.is_in_unit_range
        and is_calibrated(candidate.truth.codes(candidate.truth.labels), column.numbers)
        for column in probabilities
    )


def _column_flags(candidate: Candidate) -> list[str]:
    flags = ["--truth", candidate.truth.name]
    flags += [word for pred in candidate.preds for word in ("--pred", pred.name)]
    flag = "--logits" if all(are_logits([score]) for score in candidate.scores) else "--score"
    flags += [word for score in candidate.scores for word in (flag, score.name)]
    for model, table in candidate.tables.items():
        listed = ",".join(column.name for column in table)
        flags += [
            "--logits" if are_logits(table) else "--proba",
            f"{model}={listed}" if len(candidate.tables) > 1 else listed,
        ]
    return flags
