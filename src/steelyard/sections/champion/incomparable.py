"""The error for a metric that cannot be set against the champion's."""

from steelyard.errors import listing
from steelyard.messages import Message
from steelyard.results.result import Incomparable
from steelyard.sections.champion.challenge import Challenge


def incomparable(challenge: Challenge, key: str, reason: Incomparable) -> Message:
    """Why a metric cannot be set against the champion's, and how to mend that."""
    saved = challenge.champion_result.models[challenge.champion]
    messages = {
        "absent": Message(
            "The champion's report lacks {key!r}. It has {keys}. Make it again with that metric in "
            "`metrics=`.",
            key=key,
            keys=listing(list(saved.metrics), 40),
        ),
        "redefined": Message(
            "In the champion's report, {key!r} is another metric or has another `higher_is_better=`. Make "
            "both reports with the same one.",
            key=key,
        ),
        "quantiles": Message(
            "The champion's report is of other quantiles, so its {key!r} means something else. Forecast the "
            "same levels.",
            key=key,
        ),
        "unrestated": Message(
            "The champion's report is from release 0.1.0, which did not restate {key!r} for `prevalence=`. "
            "Make it again from the predictions.",
            key=key,
        ),
        "mix": Message(
            "The champion's report is of another population: its mix of classes differs too much for "
            "{key!r}, which moves with that mix. Use a metric that does not, give both reports the same "
            "`prevalence=`, or give the champion's predictions as one of the models.",
            key=key,
        ),
        "costs": Message(
            "The champion has other costs, so its {key!r} means something else. Give both models the same "
            "`cost_fp=` and `cost_fn=`.",
            key=key,
        ),
        "amounts": Message(
            "The amounts in the column of costs have grown or shrunk since the champion's report, which "
            "moves {key!r} even for the same model. Use a metric that is not in money, or give the "
            "champion's predictions as one of the models.",
            key=key,
        ),
        "tuned": Message(
            "A threshold that was tuned on its own rows flatters {key!r}, so it cannot be set against the "
            "champion's. Fix the threshold with `threshold=`.",
            key=key,
        ),
    }
    return messages[reason]
