"""The verdict on one model: how good it is, and how it does against always guessing the same."""

import math
from dataclasses import replace
from statistics import mean

from steelyard.inference.estimate import Estimate
from steelyard.inference.intervals.critical import student
from steelyard.render import numbers
from steelyard.render.facts import direction, estimate_of, right_rows
from steelyard.render.phrases import capital, class_name, metric_name, quoted
from steelyard.render.words import say
from steelyard.results.result import Finding, Language, ModelResult, Result

_CHANCE = 0.5
_AUC_GRADES = {"excellent": 0.9, "good": 0.8, "fair": 0.7}
_AUCS = {"roc_auc", "roc_auc_ovr", "roc_auc_ovo"}
_ACCURACIES = {"accuracy", "precision_micro", "recall_micro", "f1_micro", "recall_weighted"}
# These need no threshold, so accuracy says nothing of how they compare with guessing.
_OF_SCORES = {"average_precision", "ks", "log_loss", "brier"}
_IMBALANCE = 2
_ROUNDING = 1e-12


def standing(result: Result, name: str, subject: str, goal: list[str], lang: Language) -> list[str]:
    """What a user will get comes before an AUC, which grades only the ranking. `goal` tells of a goal."""
    model, it = result.models[name], say("verdict.it", lang)
    found = {finding.code: finding for finding in result.findings if finding.model == name}
    opening = _opening(result, model, subject, lang)
    if result.task == "regression":
        return [opening, _sentence([_against_mean(result, model, lang)], lang)]
    if model.confusion is None:
        return [opening, say("verdict.no_threshold", lang) if result.task == "binary" else ""]
    # Accuracy is left out where the report calls it misleading, or where a goal set the threshold.
    majority = "" if goal or "accuracy-trap" in found else _against_majority(result, model, lang)
    if "accuracy-trap" in found and not any(_found_beside_the_guess(result, model)):
        majority = say("verdict.no_better", lang, guess=class_name(result, result.baseline.guess, lang))
    auc = _chosen(result, model, result.primary) if result.primary in _AUCS else Estimate()
    if auc.low > _CHANCE or "confidence-as-score" in found:
        outcome = _outcome(result, model, subject, majority, lang)
        if mistaken := found.get("confidence-as-score"):
            return [outcome, _confidence(mistaken, lang)]
        last = "" if result.positive is None else _sentence([majority], lang)
        return [outcome, _ranking(result, model, lang), last] if outcome else [*goal, opening]
    rest = [*goal, _sentence([_catch(result, model, it, lang), majority], lang)]
    if result.primary in _ACCURACIES and _imbalanced(result):
        return [_rare_class(result, model, subject, lang), opening, *goal, _sentence([majority], lang)]
    return [opening, *rest]


def _outcome(result: Result, model: ModelResult, subject: str, majority: str, lang: Language) -> str:
    """What the model finds, as the sentence that first names it."""
    if result.positive is not None:
        them = class_name(result, result.positive, lang)
        return _sentence([_catch(result, model, subject, lang, them)], lang)
    if not majority or not any(_found_beside_the_guess(result, model)):
        return _rare_class(result, model, subject, lang)
    intro = say("verdict.judged", lang, subject=subject, job=_job(result, lang), accuracy=majority)
    return _sentence([intro, _worst_class(result, model, lang)], lang)


def _ranking(result: Result, model: ModelResult, lang: Language) -> str:
    """A model that misses most of what it should find gets no grade, since that would read as praise."""
    if result.positive is None:
        found = [right_rows(model) / sum(result.support), mean(own[0] for own in _recalls(result, model))]
    else:
        found = [model.classes[str(result.positive)].recall.value]
    auc = _chosen(result, model, result.primary)
    words = {"metric": metric_name(result.primary, lang), "figure": _figure(result, auc, lang)}
    return say(
        f"verdict.auc.{'graded' if min(found) >= 0.5 else 'ungraded'}", lang, grade=_grade(auc, lang), **words
    )


def _confidence(finding: Finding, lang: Language) -> str:
    auc = finding.details.get("auc")
    if isinstance(auc, float):
        return say("verdict.confidence.measured", lang, auc=numbers.number(auc))
    return say("verdict.confidence.plain", lang)


def _chosen(result: Result, model: ModelResult, key: str) -> Estimate:
    """A figure of the model that was chosen as the best, with an interval that holds for all models at once.

    Each side is stretched by the ratio of Student's quantiles at Bonferroni's level and the report's.
    """
    estimate, count = estimate_of(model, key), len(result.models)
    if count == 1 or math.isnan(estimate.low):
        return estimate
    degrees_of_freedom = (result.clusters or result.effective_rows or result.rows) - 1
    stretch = student(1 - (1 - result.level) / count, degrees_of_freedom) / student(
        result.level, degrees_of_freedom
    )
    lowest, highest = result.definition(key).low, result.definition(key).high
    low, high = (estimate.value + stretch * (end - estimate.value) for end in (estimate.low, estimate.high))
    return replace(estimate, low=max(low, lowest), high=min(high, highest))


def _figure(result: Result, estimate: Estimate, lang: Language) -> str:
    value, low, high = numbers.alike(result.primary, estimate.value, estimate.low, estimate.high)
    form = "bare" if math.isnan(estimate.low) else "chosen" if len(result.models) > 1 else "bounded"
    words = {"value": value, "low": low, "high": high, "level": numbers.level(result.level)}
    return say(f"verdict.figure.{form}", lang, count=len(result.models), **words)


def _sentence(clauses: list[str], lang: Language) -> str:
    text = say("names.join.clause", lang).join(filter(None, clauses))
    return text and say("verdict.sentence", lang, text=capital(text))


def _imbalanced(result: Result) -> bool:
    present = [share for share in result.class_shares if share]
    return bool(present) and max(present) >= _IMBALANCE * min(present)


def _opening(result: Result, model: ModelResult, subject: str, lang: Language) -> str:
    key, estimate = result.primary, _chosen(result, model, result.primary)
    words = {"subject": subject, "metric": metric_name(key, lang), "job": _job(result, lang)}
    if math.isnan(estimate.value):
        return say("verdict.undefined", lang, **words)
    words["figure"] = _figure(result, estimate, lang)
    if key in _AUCS:
        grade = _grade(estimate, lang)
        return say(f"verdict.auc.{_versus(estimate, _CHANCE)}", lang, grade=grade, **words)
    if key in _OF_SCORES and estimate_of(model, "gini").value < 0 and _is_blind_to_direction(result, model):
        return say("verdict.reversed", lang, **words)
    guessed = result.baseline.metrics.get(key, math.nan)
    if key in _OF_SCORES and math.isfinite(guessed):
        words["versus"] = say(f"verdict.versus.{_lead(estimate, guessed, direction(result, key))}", lang)
        return say("verdict.of_scores", lang, baseline=numbers.number(guessed, key), **words)
    return say("verdict.plain", lang, **words)


def _is_blind_to_direction(result: Result, model: ModelResult) -> bool:
    """Whether the main metric looks better than guessing, as KS does even for a reversed score."""
    key = result.primary
    lead = estimate_of(model, key).value - result.baseline.metrics.get(key, math.nan)
    return direction(result, key) * lead > 0


def _job(result: Result, lang: Language) -> str:
    if result.task == "regression":
        if result.truth:
            return say("verdict.job.column", lang, column=quoted(result.truth, lang))
        return say("verdict.job.value", lang)
    if result.positive is not None:
        return say("verdict.job.binary", lang, positive=class_name(result, result.positive, lang))
    if len(result.labels) == 2:
        first, second = (class_name(result, label, lang) for label in result.labels)
        return say("verdict.job.pair", lang, first=first, second=second)
    return say("verdict.job.classes", lang, count=len(result.labels))


def _versus(estimate: Estimate, mark: float, sign: int = 1) -> str:
    """Where the whole interval lies against a mark, or that it does not say."""
    if math.isnan(estimate.low):
        return "untested"
    worst, best = sorted(sign * (bound - mark) for bound in (estimate.low, estimate.high))
    return "better" if worst > 0 else "worse" if best < 0 else "unclear"


def _lead(estimate: Estimate, mark: float, sign: int = 1) -> str:
    """Like `_versus`, but blunt where not even the value is past the mark."""
    versus = _versus(estimate, mark, sign)
    behind = sign * (estimate.value - mark) <= _ROUNDING * abs(mark or 1)
    return "none" if behind and versus != "worse" else versus


def _grade(auc: Estimate, lang: Language) -> str:
    def grade(bound: float) -> str:
        name = next((name for name, floor in _AUC_GRADES.items() if bound >= floor), "weak")
        return say(f"verdict.grade.{name}", lang)

    low, high = grade(auc.low), grade(auc.high)
    return low if low == high else say("verdict.grade.range", lang, low=low, high=high)


def _catch(result: Result, model: ModelResult, subject: str, lang: Language, them: str = "") -> str:
    """What the model finds. A tuned threshold flatters these figures, so its goal speaks instead."""
    if result.positive is None:
        return _worst_class(result, model, lang)
    found = model.classes.get(str(result.positive))
    if found is None or not found.support or (model.threshold and model.threshold.goal):
        return ""
    at = ""
    if model.threshold:
        at = say("verdict.catch.at", lang, threshold=numbers.cutoff(model.threshold.printed))
    words = {
        "at": at,
        "subject": subject,
        "them": them or say("verdict.them", lang),
        "recall": numbers.percent(found.recall.value),
    }
    if math.isnan(found.precision.value):  # No row is flagged, or there is no negative to restate it from.
        return say("verdict.catch.recall" if found.recall.value else "verdict.catch.nothing", lang, **words)
    words["precision"] = numbers.percent(found.precision.value)
    if result.prevalence is None:
        return say("verdict.catch.both", lang, **words)
    return say("verdict.catch.restated", lang, prevalence=numbers.level(result.prevalence), **words)


def _recalls(result: Result, model: ModelResult) -> list[tuple[float, float, int]]:
    """(recall, share, position) of each class that has rows."""
    classes = ((at, model.classes.get(str(label))) for at, label in enumerate(result.labels))
    shares = result.class_shares
    return [(own.recall.value, shares[at], at) for at, own in classes if own and own.support]


def _found_beside_the_guess(result: Result, model: ModelResult) -> list[float]:
    return [recall for recall, _, at in _recalls(result, model) if result.labels[at] != result.baseline.guess]


def _worst_class(result: Result, model: ModelResult, lang: Language) -> str:
    recalls = _recalls(result, model)
    if not recalls or min(recalls)[0] == max(recalls)[0]:
        return ""
    recall, _, at = min(recalls)
    label = class_name(result, result.labels[at], lang)
    return say("verdict.catch.worst", lang, label=label, recall=numbers.percent(recall))


def _rare_class(result: Result, model: ModelResult, subject: str, lang: Language) -> str:
    recalls = _recalls(result, model)
    if not recalls:
        return ""
    recall, _, at = min(recalls, key=lambda of_class: of_class[1])
    label = class_name(result, result.labels[at], lang)
    return say("verdict.rare", lang, subject=subject, label=label, recall=numbers.percent(recall))


def _against_majority(result: Result, model: ModelResult, lang: Language) -> str:
    total = sum(result.support)
    if not total:
        return ""
    accuracy, guessed = right_rows(model) / total, max(result.class_shares)
    if result.restated_for is not None:
        accuracy = guessed + estimate_of(model, "accuracy_gain").value
    if math.isnan(accuracy):
        return ""
    gain = _chosen(result, model, "accuracy_gain")
    versus = _lead(Estimate(accuracy - guessed) if math.isnan(gain.value) else gain, 0)
    shown, baseline = numbers.percents_apart(accuracy, guessed)
    return say(
        "verdict.majority",
        lang,
        accuracy=shown,
        versus=say(f"verdict.versus.{versus}", lang),
        guess=class_name(result, result.baseline.guess, lang),
        baseline=baseline,
    )


def _against_mean(result: Result, model: ModelResult, lang: Language) -> str:
    """R² carries the comparison where the report has it; else the error's own interval does."""
    r2 = _chosen(result, model, "r2")
    key = result.primary if result.primary in result.baseline.metrics else "rmse"
    guessed = result.baseline.metrics.get(key, math.nan)
    if math.isnan(guessed) or (math.isnan(r2.value) and math.isnan(estimate_of(model, key).value)):
        return ""
    versus = (
        _lead(_chosen(result, model, key), guessed, direction(result, key))
        if math.isnan(r2.value)
        else _lead(r2, 0)
    )
    return say(
        "verdict.mean.explained" if r2.value > 0 and versus != "unclear" else "verdict.mean.plain",
        lang,
        versus=say(f"verdict.versus.{versus}", lang),
        metric=metric_name(key, lang),
        baseline=numbers.number(guessed, key),
        share=numbers.percent(r2.value),
    )
