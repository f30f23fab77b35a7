"""Each number and direction that a report states, worked out again from the rows of generated inputs.

A claim is a pattern and a check. A sentence with a figure that no pattern accounts for fails, and so does a
pattern that no input meets.
"""

import json
import re
from collections import Counter

import numpy as np
import pytest

import steelyard as sy
from tests.fixtures.generated import case
from tests.fixtures.wording import details, meanings

SEEDS = range(240)
NUMBER = r"-?\d(?:[\d,]*\d)?(?:\.\d+)?(?:e[-+]?\d+)?%?"
KEYS = {
    "one-vs-rest AUC": "roc_auc_ovr", "ROC AUC": "roc_auc", "macro F1": "f1_macro", "F1": "f1",
    "accuracy": "accuracy", "log loss": "log_loss", "KS": "ks", "RMSE": "rmse", "MAE": "mae", "R²": "r2",
    "saving per row": "saving",
}  # fmt: skip
LOSSES = ("log_loss", "rmse", "mae")
VERSUS = {
    "beats": "优于",
    "is worse than": "不如",
    "is no better than": "并不优于",
    "is not clearly better than": "尚不能确定优于",
}
GRADES = {"excellent": (0.9, 1), "good": (0.8, 0.9), "moderately good": (0.7, 0.8), "weak": (0.5, 0.7)}
TESTS = {"delong": "DeLong", "mcnemar-midp": "McNemar", "paired-t": "paired t", "clustered-t": "clustered t"}
PARTS = {
    "#": f"({NUMBER})",
    "NAME": r"“(\w+)”",
    "NAMES": r"(“\w+”(?:(?:, | and | or )“\w+”)*)",
    "RIVALS": r"(“\w+”(?: and “\w+”)?)",
    "METRIC": f"((?i:{'|'.join(map(re.escape, KEYS))}))",
    "VERSUS": f"({'|'.join(VERSUS)})",
}
CLAIMS = {}


def claim(pattern):
    expanded = re.sub("|".join(sorted(PARTS, key=len, reverse=True)), lambda part: PARTS[part[0]], pattern)
    return lambda check: CLAIMS.setdefault(re.compile(expanded), check)


def number(text):
    return float(text.replace(",", "").removesuffix("%")) / (100 if text.endswith("%") else 1)


def shows(text, value, slack=1e-9):
    """Whether the text is the value, rounded to the digits that it has."""
    digits, _, exponent = text.removesuffix("%").partition("e")
    unit = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2])) / (100 if text.endswith("%") else 1)
    return abs(number(text) - value) <= unit / 2 + slack * max(abs(value), 1)


def key_of(name):
    return next(key for text, key in KEYS.items() if text.lower() == name.lower())


def lead(key, value, other):
    return other - value if key in LOSSES else value - other


def agrees(versus, lead):
    return {"beats": lead > 0, "is worse than": lead < 0, "is no better than": lead < 1e-9}.get(
        versus, lead > 0
    )


class Context:
    """The case, and the rows of the model that a text speaks of."""

    def __init__(self, case, name):
        self.case, self.name, self.result = case, name, case.report.result
        self.rows, self.sample = case.rows(name), case.rows(name, population=False)
        self.goal, self.counts = case.arguments.get("threshold"), case.column("frequency")

    def effective_size(self, label):
        weights = (self.case.column("weight") * (self.rows.truth == label)) ** [[1], [2]] @ self.counts
        return weights[0] ** 2 / weights[1]


# The verdict


@claim(r"METRIC # \(95% interval # to #(?:, allowing for the choice among # models)?\)")
def _(at, metric, value, low, high, models):
    assert shows(value, at.rows.value(key_of(metric)))
    assert number(low) <= number(value) <= number(high)
    assert int(models or 1) == len(at.result.models)


@claim(r"is (excellent|good|moderately good|weak)( or better)? at putting the likeliest")
def _(at, grade, or_better):
    low, high = GRADES[grade]
    assert low <= at.rows.value(at.result.primary) <= (1 if or_better else high)


@claim(r"do not show that (?:the model|NAME) beats chance")
def _(at, _name):
    low, high = map(float, re.search(r"interval ([\d.]+) to ([\d.]+)", details(at.case.report)).groups())
    assert low <= 0.5 <= high


@claim(r"is (better|worse) than chance")
def _(at, side):
    assert (at.rows.value(at.result.primary) > 0.5) == (side == "better")


@claim(r"gives its higher scores to the wrong class")
def _(at):
    assert at.rows.value("roc_auc") < 0.5


@claim(r"where guessing gets #")
def _(at, value):
    assert number(value) == 0.5


@claim(r"telling # classes apart")
def _(at, count):
    assert int(count) == len(set(at.rows.truth))


@claim(r"[Aa]t threshold #, ")
def _(at, threshold):
    assert number(threshold) == (at.goal or 0.5)


@claim(r"finds # of NAME(, which is rare)?")
def _(at, recall, label, rare):
    assert shows(recall, at.rows.recall(label))
    if rare:
        assert 2 * at.rows.share(label) <= max(map(at.rows.share, set(at.rows.truth)))


@claim(r"misses most of NAME: it finds only #")
def _(at, label, recall):
    assert shows(recall, at.rows.recall(label))
    assert at.rows.recall(label) < 0.5


@claim(r"finds none of NAME")
def _(at, label):
    assert at.rows.recall(label) == 0


@claim(r"too few rows of NAME to be sure")
def _(at, label):
    assert at.effective_size(label) < 30


@claim(r"should find about # of “ill”, with about # of its flags right")
def _(at, recall, precision):
    """These are forecasts, whose bias the simulations measure."""
    expected = at.result.models[at.name].threshold.expected
    assert shows(recall, expected["recall"].value)
    assert shows(precision, expected["precision"].value)


@claim(r"(typically )?misses the target by #")
def _(at, typically, size):
    assert shows(size, at.rows.value("rmse" if typically else "mae"))


@claim(r"(?:The model|NAMES) do(?:es)? worse on “group = (\w)”")
def _(at, names, group):
    inside = at.case.arguments["by"]["group"][at.case.kept] == group
    for name in re.findall(r"\w+(?=”)", names or "“p”"):
        (found,) = (one for one in at.result.findings if (one.code, one.model) == ("weak-slice", name))
        assert name in at.result.slices["group"][group].weak
        if "ratio" not in found.details:
            key = found.details["metric"]
            assert lead(key, *(at.case.rows(name, where=rows).value(key) for rows in (inside, ~inside))) < 0


@claim(r"and (?:where # are positive, )?# of its flags (?:are|would be) right")
def _(at, prevalence, precision):
    assert (prevalence and number(prevalence)) == at.case.arguments["prevalence"]
    assert shows(precision, at.rows.value("precision"))


@claim(r"flags no row|no row is predicted positive|(?<!against )(?<!for )(?<!more than )[Ff]lagging no row")
def _(at):
    assert "ill" not in at.rows.pred


def total_costs(at):
    """What the model's errors cost, and what flagging no row and flagging every row would."""
    ill, rows = at.rows.truth == "ill", at.counts.sum()
    prices = np.where(ill, at.goal.cost_fn, at.goal.cost_fp)
    return [rows * at.rows.mean(prices * wrong) for wrong in (at.rows.pred != at.rows.truth, ill, ~ill)]


@claim(r"cost # in all, against # for flagging no row and # for flagging every row")
def _(at, *totals):
    assert all(map(shows, totals, total_costs(at)))


@claim(r"On # rows (?:like these|with # positives), ")
def _(at, rows, prevalence):
    assert number(rows) == at.counts.sum()
    assert (prevalence and number(prevalence)) == at.case.arguments["prevalence"]


@claim(
    r"(?:(saves|costs) about # \(# to #\)|shows no saving) (?:against|more than) flagging (no|every) row"
    r"(, which could be chance)?"
)
def _(at, verb, amount, low, high, policy, chance):
    """The saving is a forecast, whose bias the simulations measure. It is never more than on these rows."""
    cost, none, every = total_costs(at)
    assert {"no": none, "every": every}[policy] == pytest.approx(min(none, every))
    expected = at.result.models[at.name].threshold.expected["saving"].value * at.counts.sum()
    assert expected <= min(none, every) - cost + 1e-6
    if verb is None:
        assert expected <= 1e-6
    else:
        assert number(amount) == pytest.approx(expected if verb == "saves" else -expected, rel=0.006)
        assert number(low) <= number(amount) <= number(high)
        assert (number(low) <= 0) == bool(chance)


@claim(r"does worst on NAME, finding #")
def _(at, label, recall):
    assert shows(recall, at.rows.recall(label))
    assert at.rows.recall(label) <= min(map(at.rows.recall, set(at.rows.truth))) + 1e-12


@claim(r"does worst on (“\w”[^;]*? found\))(?=[;.]|, with)(?:, with # more class)?")
def _(at, listed, tied):
    recalls = sorted(map(at.rows.recall, set(at.rows.truth)))
    named = re.findall(rf"“(\w)” \(({NUMBER}) found\)", listed)
    assert [at.rows.recall(label) for label, _ in named] == pytest.approx(recalls[: len(named)])
    assert all(shows(recall, at.rows.recall(label)) for label, recall in named)
    assert tied is None or int(tied) == recalls[len(named) :].count(pytest.approx(recalls[len(named) - 1]))


@claim(r"is right # of the time, which VERSUS always guessing NAME \(#\)")
def _(at, accuracy, versus, label, baseline):
    assert shows(accuracy, at.rows.value("accuracy"))
    assert shows(baseline, at.rows.share(label))
    assert at.rows.share(label) == pytest.approx(max(map(at.rows.share, set(at.rows.truth))))
    assert agrees(versus, at.rows.value("accuracy_gain"))


@claim(r"[Ii]t is no better than always guessing NAME")
def _(at, label):
    assert at.rows.value("accuracy") <= at.rows.share(label) + 1e-9


@claim(r"where always guessing the class shares gets #")
def _(at, baseline):
    assert shows(baseline, at.rows.guessing().value(at.result.primary))


@claim(r"VERSUS giving every row the same score")
def _(at, versus):
    key = at.result.primary
    assert agrees(versus, lead(key, at.rows.value(key), at.rows.guessing().value(key)))
    if key == "ks" and versus == "beats":  # The distance is as large for a reversed score.
        assert at.rows.value("roc_auc") > 0.5


@claim(r"VERSUS always guessing the average( when large errors count most)?(?:, and explains # of the var)?")
def _(at, versus, squared, explained):
    key = "rmse" if squared else at.result.primary
    assert agrees(versus, lead(key, at.rows.value(key), at.rows.guessing().value(key)))
    assert explained is None or shows(explained, at.rows.value("r2"))


def standing(case, name, key):
    """A model's figure on the rows or, where costs choose the threshold, its expected saving."""
    if key == "saving":
        return case.report.result.models[name].threshold.expected[key].value
    return case.rows(name).value(key)


def paired(at, leader, rivals, key):
    names = re.findall(r"\w+(?=”)", rivals)
    pairs = [pair for pair in at.result.comparisons if pair.metric == key]
    return {name: next(pair for pair in pairs if {pair.a, pair.b} == {leader, name}) for name in names}


@claim(
    r"NAME (?:clearly )?beats RIVALS( on typical errors)?(?: on METRIC \(([\w ]+) test, adjusted p . #\))?"
)
def _(at, leader, beaten, typical, metric, test, p):
    key = "mae" if typical else key_of(metric) if metric else at.result.ranked_by
    for name, pair in paired(at, leader, beaten, key).items():
        assert lead(key, standing(at.case, leader, key), standing(at.case, name, key)) > 0
        assert pair.p_adjusted < 0.05
        assert p is None or (pair.p_adjusted <= number(p) + 5e-4 and TESTS[pair.method] in test)


@claim(r"(?:over|significantly from) RIVALS(?: could be chance| \(([\w ]+) test\))")
def _(at, rivals, test):
    for pair in paired(at, at.name, rivals, at.result.ranked_by).values():
        assert pair.p_adjusted >= 0.05
        assert test is None or TESTS[pair.method] in test


@claim(r"about # rows could")
def _(at, rows):
    assert number(rows) > at.counts.sum()


@claim(r"strikes 1 (row|cluster) in # or fewer")
def _(at, unit, one_in):
    weights = at.case.column("weight") ** [[1], [2]] @ at.counts
    size = len(set(at.case.column("cluster"))) if unit == "cluster" else weights[0] ** 2 / weights[1]
    assert (1 - 1 / number(one_in)) ** size >= 0.05 > (1 - 1 / (number(one_in) - 1)) ** size


@claim(r"[Tt]o [a-z ]+ #[a-z “”]*, flag rows with score >= #")
def _(at, target, threshold):
    flagged = at.rows.output >= number(threshold)
    assert (flagged == (at.rows.pred == "ill")).all()
    assert number(threshold) <= at.rows.output.max()
    assert number(target) == getattr(at.goal, at.goal.aim)
    assert {
        "min_recall": at.rows.value("recall") >= number(target),
        "min_precision": at.rows.value("precision") >= number(target),
        "max_fpr": at.rows.value("fpr") <= number(target),
        "budget": at.rows.mean(flagged) <= number(target) + 1e-9,
    }[at.goal.aim]


@claim(r"[Tt]o (?:keep|balance) [^,]+, (?:flag rows with score >= #|no threshold does better)")
def _(at, threshold):
    ill, cuts = at.rows.truth == "ill", np.append(np.unique(at.rows.output), np.inf)
    chosen = np.inf if threshold is None else number(threshold)
    assert threshold is None or chosen <= at.rows.output.max()
    flagged = at.rows.output >= np.append(cuts, chosen)[:, None]
    tp, fp, positives = (
        flagged @ (at.rows.weight * ill),
        flagged @ (at.rows.weight * ~ill),
        at.rows.amount(ill),
    )
    if at.goal.aim == "cost":
        gains = (at.goal.cost_fn * tp - at.goal.cost_fp * fp) / positives
    elif at.goal.maximize == "f1":
        gains = 2 * tp / (tp + fp + positives)
    else:
        gains = tp / positives - fp / at.rows.amount(~ill)
    assert gains[-1] == pytest.approx(gains.max(), abs=1e-9)


@claim(r"is sure to [a-z ]+ #[a-z “”]*; score >= # is")
def _(at, target, threshold):
    assert number(target) == getattr(at.goal, at.goal.aim)
    assert at.rows.output.min() - 1e-3 <= number(threshold) <= at.rows.output.max()


@claim(r"(?:With # confidence, the threshold gives|was chosen for) [a-z ]+ #")
def _(at, level, target):
    assert number(target) == getattr(at.goal, at.goal.aim)
    is_promised = at.goal.aim != "budget" and not at.result.models[at.name].threshold.shortfall
    assert level == ("95%" if is_promised else None)


@claim(r"leaves out (?:the|#) rows? tied at the next score")
def _(at, count):
    score = at.rows.output
    tied = score == score[at.rows.pred != "ill"].max()
    assert at.rows.mean(tied | (at.rows.pred == "ill")) > at.goal.budget
    assert count is None or number(count) == at.counts[tied].sum()


@claim(r"On new rows, expect (.*?\])\.")
def _(at, figures):
    """These are forecasts, whose bias and coverage the simulations measure."""
    for value, low, high in re.findall(rf"({NUMBER}) \[({NUMBER}), ({NUMBER})\]", figures):
        assert number(low) <= number(value) <= number(high)
    assert ("precision" in figures) <= ("ill" in at.rows.pred)


@claim(r"# rows? with a missing value (?:was|were) dropped(?: \(#\))?")
def _(at, count, share):
    every = np.ones(len(at.case.kept)) if (given := at.case.arguments["frequency"]) is None else given
    assert number(count) == every[~at.case.kept].sum()
    assert share is None or shows(share, number(count) / every.sum())


@claim(r"(?:including |^|^By weight, )# of (?:NAME(?: was dropped| by weight|\.)|the rows were dropped)")
def _(at, share, label):
    arguments = at.case.arguments
    weights = np.ones(len(at.case.kept)) if label is None else 1.0 * (arguments["truth"] == label)
    for option in ("weight", "frequency"):
        weights = weights if arguments[option] is None else weights * arguments[option]
    assert shows(share, np.average(~at.case.kept, weights=weights))


# Findings


@claim(
    r"Accuracy of # misleads: always guessing the largest class scores #, and the model finds only # of NAME"
)
def _(at, accuracy, baseline, recall, label):
    assert shows(recall, at.rows.recall(label))
    assert shows(accuracy, at.rows.value("accuracy"))
    assert shows(baseline, max(map(at.rows.share, set(at.rows.truth))))


@claim(r"NAME (has|has an effective sample size of) #(?: rows?)?, too (?:few|small)")
def _(at, label, verb, count):
    assert shows(count, at.effective_size(label))
    assert (verb == "has") == (at.case.arguments["weight"] is None)


@claim(r"ROC AUC is #, below chance")
def _(at, auc):
    assert shows(auc, at.rows.value("roc_auc"))
    assert number(auc) < 0.5


@claim(r"METRIC of # is rare on real problems")
def _(at, metric, value):
    assert shows(value, at.rows.value(key_of(metric)))


@claim(r"probabilities are (?:off by # on average|# away from the observed rates)|\(calibration error #\)")
def _(at, *error):
    """Whatever the bins, the error lies between that of one bin and that of a bin for each score."""
    score, happened = at.rows.output, at.rows.truth == "ill"
    if score.ndim == 2:  # Of many classes, it is the predicted one's probability that is judged.
        score, happened = score.max(axis=1), at.rows.truth == at.rows.pred
    gaps = happened - score
    by_score = np.bincount(np.unique(score, return_inverse=True)[1], gaps * at.rows.weight)
    stated = number(next(filter(None, error)))
    assert abs(at.rows.mean(gaps)) - 5e-4 <= stated <= abs(by_score).sum() / at.rows.weight.sum() + 5e-4


@claim(r"is (over|under)confident: it gives its predicted class # on average, and is right # of the time")
def _(at, side, confidence, accuracy):
    sure, right = at.rows.mean(at.rows.output.max(axis=1)), at.rows.value("accuracy")
    assert shows(confidence, sure)
    assert shows(accuracy, right)
    assert (sure > right) == (side == "over")


@claim(r"\(slope # and intercept #, where 1 and 0 are ideal\)")
def _(at, slope, intercept):
    assert shows(slope, at.rows.value("calibration_slope"), 2e-3)
    assert shows(intercept, at.rows.value("calibration_intercept"), 2e-3)


@claim(r"would cut the log loss from # to about # on new rows")
def _(at, before, after):
    """Held out, the loss is a little above that of the same rows recalibrated, and under today's."""
    rows, labels = at.rows, at.case.report.result.labels
    applied = at.case.report.apply(rows.output, model=at.name)
    if rows.output.ndim == 2:
        chances = applied.to_numpy()[np.arange(len(applied)), [2 + labels.index(one) for one in rows.truth]]
    else:
        chances = np.where(rows.truth == "ill", applied["probability"], 1 - applied["probability"])
    fitted = rows.mean(-np.log(chances.astype(float)))
    units = min(at.case.report.result.independent_units, rows.weight.sum() ** 2 / (rows.weight**2).sum())
    assert shows(before, rows.value("log_loss"))
    assert fitted - 5e-4 <= number(after) < min(number(before), fitted + 10 / units)


@claim(r"On “group = (\w)”, METRIC is # against # on all rows")
def _(at, group, metric, value, overall):
    key, inside = key_of(metric), at.case.arguments["by"]["group"][at.case.kept] == group
    own = at.case.rows(at.name, where=inside).value(key)
    assert shows(value, own)
    assert shows(overall, at.rows.value(key))
    assert lead(key, own, at.case.rows(at.name, where=~inside).value(key)) < 0


@claim(r"NAMES (?:is|are) never predicted")
def _(at, labels):
    assert set(re.findall(r"\w+(?=”)", labels)) == set(at.rows.truth) - set(at.rows.pred)
    assert not isinstance(at.goal, sy.Goal)


@claim(r"leaves? out NAMES, which the model never predicts, so the figure is too high")
def _(at, labels):
    assert set(re.findall(r"\w+(?=”)", labels)) == set(at.rows.truth) - set(at.rows.pred)


@claim(r"every row is predicted positive|there is no true negative")
def _(at):
    assert not ((at.rows.pred == "well") & (at.rows.truth == "well")).any()


@claim(r"there is no false positive")
def _(at):
    assert at.rows.value("fpr") == pytest.approx(0)


@claim(r"every row gets the same prediction")
def _(at):
    assert len(set(at.rows.pred)) == 1


@claim(r"is undefined in # of the slices")
def _(at, count):
    groups = at.case.arguments["by"]["group"][at.case.kept]
    assert int(count) == sum(len(set(at.rows.truth[groups == name])) == 1 for name in set(groups))


@claim(r"he actual value minus the prediction averages #(?:, not 0|; 0 is unbiased)")
def _(at, mean):
    assert shows(mean, at.rows.value("mean_residual"))


@claim(r"(about|at least) # times as large for (high|low) predictions \((.*?)\) as for \w+ ones \((.*?)\)")
def _(at, precision, ratio, larger, *ranges):
    def mae(text):
        edge = number(re.search(NUMBER, text)[0])
        among = at.rows.output < edge if text.startswith("under") else at.rows.output >= edge
        return at.rows.mean(abs(at.rows.truth - at.rows.output), among)

    assert ranges[0].startswith("under") == (larger == "low")
    exact = mae(ranges[0]) / mae(ranges[1])
    assert number(ratio) == pytest.approx(exact, rel=0.15) if precision == "about" else number(ratio) <= exact


@claim(r"In (?:some|#) rows? the true class gets a probability of about 0")
def _(at, count):
    if (output := at.rows.output).ndim == 1:
        chances = np.where(at.rows.truth == "ill", output, 1 - output)
    else:
        chances = output[at.rows.truth[:, None] == np.array(list("wxyz"))]
    clipped = at.counts[chances < 2.0**-52].sum()
    assert clipped if count is None else number(count) == clipped


@claim(r"Guaranteeing [a-z ]+ # takes # ([a-z ]+), and (there \w+|their effective sample size is) #")
def _(at, target, needed, kind, verb, have):
    marks = {"positives": at.rows.truth == "ill", "negatives": at.rows.truth == "well"}
    count = at.counts[marks.get(kind, at.rows.pred == "ill")].sum()
    assert number(have) == count if verb.startswith("there") else number(have) <= count
    assert number(have) < number(needed)
    if (
        at.goal.aim != "min_precision"
    ):  # So many rows with no error rule out the target, and one fewer do not.
        share = number(target) if kind == "positives" else 1 - number(target)
        assert share ** number(needed) < 0.05 <= share ** (number(needed) - 1)


@claim(r"No threshold can be shown to give [a-z ]+ #")
def _(at, target):
    assert number(target) == getattr(at.goal, at.goal.aim)


@claim(r"only # clusters")
def _(at, count):
    assert int(count) == len(set(at.case.column("cluster")))


def texts(case):
    """Each text of a report, with the model that it speaks of."""
    result = case.report.result
    values = {name: standing(case, name, result.ranked_by) for name in result.models}
    leader = max(values, key=lambda name: round(lead(result.ranked_by, values[name], 0), 12))
    yield case.report.verdict, leader
    yield details(case.report), leader
    yield from ((finding.message, finding.model or leader) for finding in case.report.findings)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_verdict_and_the_findings_are_true(seed):
    for text, name in texts(case(seed)):
        context, unchecked = Context(case(seed), name), list(text)
        for pattern, check in CLAIMS.items():
            for found in pattern.finditer(text):
                check(context, *found.groups())
                unchecked[found.start() : found.end()] = " " * len(found[0])
        assert not re.search(r"(?<!F)\d", "".join(unchecked)), text


def test_every_claim_is_met():
    said = [text for seed in SEEDS for text, _ in texts(case(seed))]
    assert [pattern.pattern for pattern in CLAIMS if not any(map(pattern.search, said))] == []


def figures(text):
    return Counter(re.findall(r"(?<!F)" + NUMBER, text)) - Counter(
        ["1", "1"]
    )  # "1 row in 20" has no 1 in Chinese.


@pytest.mark.parametrize("seed", SEEDS[:120])
def test_chinese_has_the_same_figures_and_directions(seed):
    english, chinese = (json.loads(case(seed).report.to_json(lang=lang)) for lang in ("en", "zh"))
    pairs = [(english["verdict"], chinese["verdict"])]
    pairs.append(tuple(details(case(seed).report, lang) for lang in ("en", "zh")))
    pairs += [
        (en["message"], zh["message"])
        for en, zh in zip(english["findings"], chinese["findings"], strict=True)
    ]
    pairs += zip(
        *(meanings(case(seed).report.result, "p", lang).values() for lang in ("en", "zh")), strict=True
    )
    for en, zh in pairs:
        assert figures(en) == figures(zh), zh
        assert set(re.findall("“.*?”", en)) == set(re.findall("“.*?”", zh))
        for versus in re.findall(PARTS["VERSUS"] + " (?:always|giving)", en):
            assert re.search(f"(?<!不|定){VERSUS[versus]}", zh), zh
        if larger := re.search("as large for (high|low)", en):
            assert re.search("预测值较(高|低)", zh)[1] == {"high": "高", "low": "低"}[larger[1]]


def cited_counts(at, key):
    """The amounts that a metric's sentence cites, in its order, where it cites the sample's own."""
    rows = at.sample
    ill, flagged = rows.truth == "ill", rows.pred == "ill"
    everyone, right = np.ones(len(ill), bool), rows.truth == rows.pred
    cited = {
        "recall": [ill, ill & flagged],
        "specificity": [~ill, ~ill & ~flagged],
        "fpr": [~ill, ~ill & flagged],
    }
    if not at.result.prevalence:
        cited |= dict.fromkeys(["accuracy", "precision_micro", "recall_micro", "f1_micro"], (everyone, right))
        cited |= {"precision": [flagged, ill & flagged], "npv": [~flagged, ~ill & ~flagged]}
        cited["f1"] = [ill & flagged, ill, ~ill & flagged]
    return [rows.amount(marks) for marks in cited.get(key, [])]


@pytest.mark.parametrize("seed", SEEDS[:80])
def test_each_metrics_meaning_is_true(seed):
    at = Context(case(seed), "p")
    for key, text in meanings(at.result, "p", "en").items():
        stated = re.findall(r"(?<!F)" + NUMBER, text)
        if text.startswith("Where "):
            assert number(stated.pop(0)) == at.result.prevalence
        if at.result.task != "regression" and (amounts := cited_counts(at, key)):
            assert all(shows(*pair) for pair in zip(stated, amounts, strict=True)), text
            assert ("weight" in text) == (at.case.arguments["weight"] is not None)
        elif key == "median_absolute_error":
            sizes = abs(at.rows.truth - at.rows.output) / number(stated[0])
            assert at.rows.mean(sizes < 0.999) <= 0.5 + 1e-9 <= at.rows.mean(sizes <= 1.001) + 2e-9
        elif key in ("cost", "saving"):
            ill = at.rows.truth == "ill"
            costs = np.where(ill, at.goal.cost_fn, at.goal.cost_fp)
            cost = at.rows.mean(costs * (at.rows.truth != at.rows.pred))
            unaided = min(at.rows.mean(costs * ill), at.rows.mean(costs * ~ill))
            assert shows(stated[0], cost if key == "cost" else unaided - cost)
        elif key == "calibration_error":
            ((check, found),) = (
                (check, found) for one, check in CLAIMS.items() if (found := one.search(text))
            )
            check(at, *found.groups())
        else:
            assert shows(stated[0], at.rows.value(key), 2e-3 if "calibration" in key else 1e-9), text
            assert "tie" in text or not key.startswith("roc_auc")
