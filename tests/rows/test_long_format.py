import numpy as np
import pandas as pd
import polars as pl
import pytest

import steelyard as sy
from tests.fixtures.wording import details

ITEMS = 120


def wide(task):
    """The columns that describe the items, each model's outputs, and the option that takes those."""
    rng = np.random.default_rng(3)
    items = {
        "id": [f"q{item:03}" for item in range(ITEMS)],
        "site": rng.choice(["north", "south"], ITEMS),
        "w": rng.integers(1, 4, ITEMS) / 2,
        "user": rng.integers(0, 40, ITEMS),
    }
    if task == "regression":
        y = rng.normal(size=ITEMS).round(3)
        return (
            items | {"y": y},
            {name: {"p": (y + rng.normal(size=ITEMS)).round(3)} for name in "abc"},
            "pred",
        )
    if task == "binary":
        y = rng.integers(0, 2, ITEMS)
        return (
            items | {"y": y},
            {name: {"p": (0.3 * y + 0.7 * rng.random(ITEMS)).round(3)} for name in "abc"},
            "score",
        )
    y = rng.choice(["x", "u", "v"], ITEMS)
    if task == "labels":
        guesses = {name: {"p": np.where(rng.random(ITEMS) < 0.6, y, "u")} for name in "abc"}
        return items | {"y": y}, guesses, "pred"
    tables = {name: dict(zip("uvx", rng.dirichlet([1, 1, 1], ITEMS).T, strict=True)) for name in "abc"}
    return items | {"y": y}, tables, "proba"


def long(task="binary", seed=0):
    items, outputs, _ = wide(task)
    frame = pd.concat([pd.DataFrame(items | own | {"method": name}) for name, own in outputs.items()])
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def figures(report):
    """The report's data, less the names of the score columns, which differ between the two formats."""
    data = report.to_dict()
    for model in data["models"].values():
        (model["output"] or {}).pop("columns", None)
    return data


@pytest.mark.parametrize("container", ["pandas", "polars", "lazy", "csv", "files"])
@pytest.mark.parametrize("task", ["binary", "labels", "proba", "regression"])
def test_long_rows_in_any_order_give_the_wide_report(task, container, tmp_path):
    items, outputs, option = wide(task)
    columns = {name: pd.DataFrame(own) if option == "proba" else own["p"] for name, own in outputs.items()}
    shared = {"by": "site", "weight": "w", "cluster": "user"}
    expected = sy.evaluate("y", data=items, **{option: columns}, **shared)
    frame = long(task, seed=len(container))
    if container in ("csv", "files"):
        for name, part in frame.groupby("method") if container == "files" else [("all", frame)]:
            part.to_csv(tmp_path / f"{name}.csv", index=False)
        data = sorted(tmp_path.iterdir())
    else:
        data = {"pandas": frame, "polars": pl.from_pandas(frame), "lazy": pl.from_pandas(frame).lazy()}[
            container
        ]
    named = {option: list("uvx") if option == "proba" else "p"}
    assert figures(sy.evaluate("y", data=data, model="method", on="id", **named, **shared)) == figures(
        expected
    )


def evaluated(frame, **options):
    return sy.evaluate("y", score="p", data=frame, model="method", on="id", **options)


def test_arrays_need_no_table():
    frame = long()
    report = sy.evaluate(frame.y, score=frame.p.to_numpy(), model=frame.method, on=frame.id)
    assert figures(report) == figures(evaluated(frame))


def test_batches_of_whole_items():
    frame = long()
    parts = (part for _, part in frame.groupby(frame.id < "q050"))
    total = sum(sy.summarize("y", score="p", data=part, model="method", on="id") for part in parts)
    for name, model in evaluated(frame).result.models.items():
        assert total.report().result.models[name].metrics["roc_auc"].low == pytest.approx(
            model.metrics["roc_auc"].low
        )


@pytest.mark.parametrize("kind", ["logits", "multilabel"])
def test_outputs_with_several_values_a_row(kind):
    rng, ids = np.random.default_rng(0), np.arange(ITEMS)
    truth = rng.integers(0, 3, ITEMS) if kind == "logits" else rng.integers(0, 2, (ITEMS, 3))
    option, task = ("logits", None) if kind == "logits" else ("score", "multilabel")
    outputs, order = {name: rng.random((ITEMS, 3)) for name in "ab"}, rng.permutation(2 * ITEMS)
    report = sy.evaluate(
        np.concatenate([truth, truth])[order],
        model=np.repeat(["a", "b"], ITEMS)[order],
        on=np.tile(ids, 2)[order],
        task=task,
        **{option: np.concatenate([*outputs.values()])[order]},
    )
    assert figures(report) == figures(sy.evaluate(truth, task=task, **{option: outputs}))


def test_quantile_forecasts():
    frame, (items, outputs, _) = long("regression"), wide("regression")
    frame = frame.assign(low=frame.p - 1, high=frame.p + 1)
    report = sy.evaluate("y", quantiles={0.1: "low", 0.9: "high"}, data=frame, model="method", on="id")
    quantiles = {name: {0.1: own["p"] - 1, 0.9: own["p"] + 1} for name, own in outputs.items()}
    assert figures(report) == figures(sy.evaluate("y", quantiles=quantiles, data=items))


def test_exploring_skips_what_does_not_describe_the_item():
    report = evaluated(long().assign(seconds=np.arange(360) / 7), explore=["site", "seconds"])
    explored = report.result.explored
    assert (explored.columns, explored.skipped) == (["site"], {"seconds": "varying"})
    assert "differs between the rows of one item" in details(report)


def test_lacking_items_are_counted_or_dropped_for_all():
    frame = long()
    gone = ((frame.method == "b") & (frame.id < "q007")) | ((frame.method == "c") & (frame.id == "q050"))
    with pytest.raises(sy.InputError, match=r"lacks 8 of the 120 items.*'b' lacks 7 .*'c' lacks 1 .*'q050'"):
        evaluated(frame[~gone])
    report = evaluated(frame[~gone], missing="drop")
    complete = evaluated(frame[~frame.id.isin(frame.id[gone])])
    assert (report.result.rows, report.result.dropped) == (112, 8)
    for name in "abc":
        assert report.result.models[name].metrics == complete.result.models[name].metrics


@pytest.mark.parametrize(("column", "value"), [("y", 7), ("site", "east"), ("w", 9.0)])
def test_what_describes_an_item_must_agree(column, value):
    frame = long()
    frame.loc[(frame.method == "b") & (frame.id == "q011"), column] = value
    with pytest.raises(sy.InputError, match=f"'{column}' differs between the rows of 1 item: 'q011'"):
        evaluated(frame, by="site", weight="w")


def test_a_gap_in_one_models_truth_is_a_missing_value_and_one_in_a_slice_is_filled():
    frame = long()
    row = (frame.method == "b") & (frame.id == "q011")
    filled = evaluated(frame.assign(site=frame.site.mask(row)), by="site")
    assert figures(filled) == figures(evaluated(frame, by="site"))
    with pytest.raises(sy.InputError, match=f"1 missing value, at position {row.idxmax()}"):
        evaluated(frame.assign(y=frame.y.mask(row)))


def test_a_repeated_model_and_item_is_refused():
    frame = long()
    first = frame.iloc[0]
    with pytest.raises(
        sy.InputError, match=f"'{first.method}' has '{first.id}' at position 0 and position 360"
    ):
        evaluated(pd.concat([frame, frame[:1]]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": None}, "needs `on=`"),
        ({"score": ["p", "w"]}, "one column holds every model's output"),
        ({"model": "id", "on": "method"}, "names 120 models"),
        ({"bins": 100}, "`model=` needs all the rows"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate("y", data=long(), **{"score": "p", "model": "method", "on": "id"} | options)


def test_options_by_model_and_the_rows_out(tmp_path):
    frame, items, outputs = long(), *wide("binary")[:2]
    earlier = long().assign(p=lambda rows: rows.p**2)
    report = evaluated(frame, threshold={"a": 0.4}, reference=earlier, rows_out=tmp_path / "rows.csv")
    scores = {name: own["p"] for name, own in outputs.items()}
    reference = {name: values**2 for name, values in scores.items()}
    expected = sy.evaluate("y", score=scores, data=items, threshold={"a": 0.4}, reference=reference)
    assert figures(report) == figures(expected)
    written = pd.read_csv(tmp_path / "rows.csv").merge(
        frame, left_on=["model", "id"], right_on=["method", "id"]
    )
    assert len(written) == 360
    assert (written.score == written.p).all()
