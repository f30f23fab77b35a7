"""Given one column as the truth, find the columns that predict it."""

from dataclasses import dataclass, field

import numpy as np

from steelyard.rows.column import Label
from steelyard.sources.suggest import columns as names
from steelyard.sources.suggest.class_columns import are_logits, by_pattern, probability_table
from steelyard.sources.suggest.columns import Profile
from steelyard.sources.suggest.measures import (
    ENOUGH_ROWS,
    Association,
    is_monotone,
    kappa,
    r_squared,
    somers_d,
)


@dataclass
class Candidate:
    """One way to read a file: a truth, the models of it, and how well the best of them does."""

    truth: Profile
    association: Association
    preds: list[Profile] = field(default_factory=list)
    scores: list[Profile] = field(default_factory=list)
    tables: dict[str, list[Profile]] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)
    positive_choices: list[Label] = field(default_factory=list)


def candidate_for(truth: Profile, outputs: list[Profile]) -> Candidate | None:
    """Read `outputs` as models of `truth`, in the most informative way that their values allow."""
    if truth.has_fractions:
        return _regression(truth, outputs)
    preds = _predicted_labels(truth, outputs)
    numeric = [column for column in outputs if column.is_numeric and column not in preds]
    found = _probability_tables(truth, preds, numeric)
    if not found and truth.distinct == 2:
        found = _scores(truth, preds, numeric)
    if not found and preds:
        codes = truth.codes(truth.labels)
        found = Candidate(truth, max(kappa(codes, pred.codes(truth.labels)) for pred in preds), preds)
        found.options = ["--task", "multiclass"] if truth.kind == "number" else []
        found.scores = _confidence_in(preds, truth, numeric)
    return found or (_regression(truth, numeric) if truth.is_numeric and truth.distinct > 2 else None)


def _confidence_in(preds: list[Profile], truth: Profile, numeric: list[Profile]) -> list[Profile]:
    """The confidence of a single model of several classes, where just one column could be that."""
    named = [c for c in numeric if c.kind == "probability" and c.is_named(names.SCORE, names.PROBABILITY)]
    is_of_a_class = any(
        label is not None for group in by_pattern(truth.labels, named).values() for label in group
    )
    return named if len(preds) == len(named) == 1 and truth.distinct > 2 and not is_of_a_class else []


def _regression(truth: Profile, outputs: list[Profile]) -> Candidate | None:
    fits = {column: r_squared(truth.numbers, column.numbers) for column in outputs if column.is_numeric}
    # A column named as a prediction may be a poor one, but not one on another scale.
    preds = [
        column
        for column, fit in fits.items()
        if fit.strength > (-3 if column.is_named(names.PREDICTION) else 0 if column.is_output else 0.3)
    ]
    options = [] if truth.has_fractions else ["--task", "regression"]
    return Candidate(truth, max(fits[pred] for pred in preds), preds, options=options) if preds else None


def _predicted_labels(truth: Profile, outputs: list[Profile]) -> list[Profile]:
    """The columns that hold the truth's labels, apart from a model's second and later choices."""
    actual = truth.codes(truth.labels)
    kept: dict[Profile, np.ndarray] = {}
    for column in sorted(outputs, key=lambda column: column.words):
        if column.has_fractions or (column.is_named(names.PROBABILITY, names.SCORE) and column.is_numeric):
            continue
        codes = column.codes(truth.labels)
        if np.mean(codes >= 0) < 0.6 or (truth.distinct == 2 and column.distinct > 2 and column.is_numeric):
            continue
        if not column.is_output and kappa(actual, codes).strength < (0.5 if truth.is_numeric else 0.2):
            continue
        is_runner_up = any(not ((codes == earlier) & (codes >= 0)).any() for earlier in kept.values())
        if not is_runner_up and not (truth.kind == "number" and _errors_are_near(truth, column)):
            kept[column] = codes
    return [column for column in outputs if column in kept]


def _errors_are_near(truth: Profile, pred: Profile) -> bool:
    """Whether whole numbers are amounts. A wrong class number lies no nearer the truth than any other."""
    if not pred.is_numeric:
        return False
    wrong = truth.numbers != pred.numbers
    return wrong.mean() > 0.9 or r_squared(truth.numbers[wrong], pred.numbers[wrong]).strength > -0.3


def _probability_tables(truth: Profile, preds: list[Profile], numeric: list[Profile]) -> Candidate | None:
    tables = {}
    for (before, after), group in by_pattern(truth.labels, numeric).items():
        of_classes = [group[label] for label in truth.labels if label in group]
        if len(of_classes) == truth.distinct and (
            table := probability_table((before, after), of_classes, numeric)
        ):
            tables["_".join(before + after) or "model"] = table
    # One command takes one kind of table, and probabilities beside logits are made from them.
    tables = {model: table for model, table in tables.items() if not are_logits(table)} or tables
    if not tables:
        return None
    actual = truth.codes(truth.labels)
    columns = [np.array([column.numbers for column in table]) for table in tables.values()]
    if truth.distinct == 2:
        association = max(somers_d(actual, table[1] - table[0]) for table in columns)
    else:
        association = max(kappa(actual, table.argmax(axis=0)) for table in columns)
    if len(preds) == len(tables) == 1:
        predicted = preds[0].codes(truth.labels)
        is_likeliest = np.mean(predicted == columns[0].argmax(axis=0)) > 0.9
        if is_likeliest or (
            truth.distinct == 2 and somers_d(predicted, columns[0][1] - columns[0][0]).strength > 0.99
        ):
            return Candidate(truth, association, preds, tables=tables)
    return Candidate(truth, association, tables=tables)


def _scores(truth: Profile, preds: list[Profile], numeric: list[Profile]) -> Candidate | None:
    actual = truth.codes(truth.labels)
    found = {
        column: somers_d(actual, column.numbers) for column in numeric if _is_score(column, truth, preds)
    }
    for group in by_pattern(truth.labels, list(found)).values():
        # One logit for each class: the score is their difference, which no column holds.
        directions = {np.sign(found[column].strength) for column in group.values() if column in found}
        if len(directions) == 2 and not all(column.is_in_unit_range for column in group.values()):
            found = {column: value for column, value in found.items() if column not in group.values()}
    sure = [column for column in found if column.is_named(names.PREDICTION, names.PROBABILITY)]
    scores = [column for column in found if column in sure or column.kind == "probability" or not sure]
    if not scores:
        return None
    # All models must score the same class. That is the later label, unless only the earlier has models.
    rising = [column for column in scores if found[column].strength >= 0]
    is_reversed = not rising
    if rising:
        falling = [
            column
            for column in scores
            if column not in rising
            if _falls(found[column]) or any(is_monotone(-column.numbers, other.numbers) for other in rising)
        ]
        scores = [column for column in scores if column not in falling]
    scores = _without_rescalings(scores)
    own_preds = [_thresholded(score, preds, truth) for score in scores]
    paired = [pred for pred in own_preds if pred is not None]
    if preds and not paired and not any(score in sure or score.is_named(names.ALGORITHM) for score in scores):
        return None
    best = max((found[score] for score in scores), key=lambda association: abs(association.strength))
    candidate = Candidate(truth, best._replace(strength=abs(best.strength)), scores=scores)
    candidate.preds = paired if len(set(paired)) == len(scores) else []
    scores_first_label = _falls(best) or (is_reversed and by_pattern(truth.labels[:1], scores))
    if truth.labels not in ([0, 1], [-1, 1]) or scores_first_label:
        candidate.positive_choices = truth.labels if is_reversed else truth.labels[::-1]
    return candidate


def _falls(association: Association) -> bool:
    return association.strength < -0.5 or (association.strength < 0 and association.is_clear)


def _is_score(column: Profile, truth: Profile, preds: list[Profile]) -> bool:
    if column.distinct <= 2 and not column.has_fractions:
        return False
    if is_confidence(column) and not _thresholded(column, preds, truth):
        return False
    if column.is_output:
        return True
    # Without a telling name, a column must be a probability that beats the base rate.
    outcomes = truth.codes(truth.labels).astype(float)
    outcomes[outcomes < 0] = np.nan
    ways = [outcomes] if truth.is_numeric else [outcomes, 1 - outcomes]
    return column.kind == "probability" and any(r_squared(way, column.numbers).strength > 0 for way in ways)


def is_confidence(column: Profile) -> bool:
    """Whether a probability never falls under a half, like that of whichever class was predicted."""
    return column.kind == "probability" and len(column.present) > 3 and (column.present >= 0.5).all()


def _thresholded(score: Profile, preds: list[Profile], truth: Profile) -> Profile | None:
    """The predicted labels that a threshold on this score gives, if the file has them."""
    fits = (pred for pred in preds if abs(somers_d(pred.codes(truth.labels), score.numbers).strength) > 0.995)
    return next(fits, None)


def _without_rescalings(scores: list[Profile]) -> list[Profile]:
    """Leave out a score that is another on a different scale, such as the logit of a probability."""
    kept: list[Profile] = []
    for score in sorted(scores, key=lambda column: (column.kind != "probability", -column.distinct)):
        # Two probabilities in one order are rivals, since one may be the other recalibrated.
        comparable = [
            other
            for other in kept
            if score.kind != "probability"
            and (other.kind == "probability" or len(score.numbers) >= ENOUGH_ROWS)
        ]
        if not any(is_monotone(other.numbers, score.numbers) for other in comparable):
            kept.append(score)
    return [score for score in scores if score in kept]
