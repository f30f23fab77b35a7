"""`explore=` from the user's side. Every claim is worked out again from the rows."""

import json
import operator

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

import steelyard as sy
from steelyard.sources.large import sample
from tests.fixtures.wording import details

ROWS = 12_000
WHERE = "channel = broker and income > 52,000"


@pytest.fixture(scope="module")
def frame():
    """Both `new` and the noisier `old` are random in one pocket. `true` is the real chance."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(ROWS),
            "note": [f"call {at}" for at in range(ROWS)],
            "country": "CN",
            "risk": rng.normal(size=ROWS),
            "age": rng.integers(18, 80, ROWS),
            "income": rng.integers(20, 85, ROWS) * 1000,
            "channel": rng.choice(["branch", "broker", "online", "phone", "partner"], ROWS),
            "store": rng.integers(300, 330, ROWS),
            "bureau": np.where(rng.random(ROWS) < 0.08, np.nan, rng.normal(size=ROWS)),
        }
    )
    frame["true"] = expit(2.2 * frame.risk - 1)
    frame["y"] = (rng.random(ROWS) < frame.true).astype(int)
    pocket = (frame.channel == "broker") & (frame.income > 52_000)
    frame["new"] = shuffled(frame.true, pocket)
    frame["old"] = shuffled(expit(2.2 * frame.risk - 1 + 0.5 * rng.normal(size=ROWS)), pocket)
    return frame


def shuffled(values, where):
    values = np.array(values)
    values[where] = np.random.default_rng(1).permutation(values[where])
    return values


def rows_of(spot, frame):
    tests = {
        "=": operator.eq,
        ">": operator.gt,
        "<=": operator.le,
        "is missing": lambda column, _: column.isna(),
    }
    return np.logical_and.reduce(
        [tests[each.operator](frame[each.column], each.value) for each in spot.where]
    )


def places(report):
    return [
        [(each.column, each.operator, each.value) for each in spot.where] for spot in report.result.weak_spots
    ]


POCKET = [[("channel", "=", "broker"), ("income", ">", 52_000)]]


@pytest.fixture(scope="module")
def report(frame):
    return sy.evaluate("y", score=["old", "new"], data=frame.drop(columns="true"), explore=True)


def test_a_pocket_of_two_models_is_one_spot_whose_figures_are_those_of_its_rows(frame, report):
    assert places(report) == POCKET
    (spot,) = report.result.weak_spots
    inside, outside = frame[rows_of(spot, frame)], frame[~rows_of(spot, frame)]
    assert (spot.model, spot.weak, spot.rival, spot.rows) == ("new", ["new", "old"], None, len(inside))
    assert spot.value.value == pytest.approx(roc_auc_score(inside.y, inside.new))
    assert spot.models["old"].value == pytest.approx(roc_auc_score(inside.y, inside.old))
    assert spot.elsewhere.value == pytest.approx(roc_auc_score(outside.y, outside.new))
    assert [finding.code for finding in report.result.findings].count("weak-spot") == 1
    assert f"“new” and “old” do worse on “{WHERE}”." in report.result.verdict


def test_other_roles_are_left_out_and_skipped_columns_are_named(frame, report):
    assert report.result.explored.columns == ["risk", "age", "income", "channel", "store", "bureau"]
    assert report.result.explored.skipped == {"id": "unique", "note": "unique", "country": "constant"}
    assert "“id” and “note” were not searched" in str(report)
    wider = frame.assign(lists=[[1, 2]] * ROWS)
    quiet = sy.evaluate(wider.y, score="true", data=wider, weight="age", cluster="store", explore=True).result
    assert not {"y", "true", "age", "store"} & {*quiet.explored.columns, *quiet.explored.skipped}
    assert "confirmed no weak spot" in quiet.verdict
    assert "“lists” was not searched" in details(sy.Report(quiet))


def test_the_report_reopens_and_renders(report, tmp_path):
    report.save(tmp_path / "report.json")
    again = sy.Report.load(tmp_path / "report.json")
    assert again.result.weak_spots == report.result.weak_spots
    again.save(tmp_path / "report.html")
    assert "Weak spots" in (tmp_path / "report.html").read_text()
    labels = again.plot("weak_spots").get_yticklabels()
    assert [label.get_text() for label in labels] == [WHERE.replace(" and ", "\n")]


def test_the_order_of_rows_and_columns_and_the_scale_of_weights_change_nothing(frame):
    def spot(frame):
        (found,) = sy.evaluate("y", score="new", data=frame, weight="age", explore=True).result.weak_spots
        return found

    plain = frame.drop(columns=["true", "old"])
    first, second = spot(plain), spot(plain.iloc[::-1, ::-1].assign(age=plain.age * 7.0))
    assert first.where == second.where
    assert np.log(first.p_adjusted) == pytest.approx(np.log(second.p_adjusted))


def test_a_frequency_equals_its_expansion(frame):
    rough = frame[["y", "channel", "income"]].assign(pred=(frame.new > 0.5) * 1)
    counted = rough.value_counts().reset_index()
    (one,) = sy.evaluate("y", pred="pred", data=rough, explore=True).result.weak_spots
    (other,) = sy.evaluate("y", pred="pred", data=counted, frequency="count", explore=True).result.weak_spots
    assert (one.where, one.rows) == (other.where, other.rows)
    assert np.log(one.p_adjusted) == pytest.approx(np.log(other.p_adjusted))


def test_missing_values_ranges_and_codes_come_worst_first(frame):
    score = shuffled(frame.true, frame.bureau.isna() | frame.age.between(31, 35))
    score = np.where(frame.store == 317, 1 - frame.true, score)
    columns = ["age", "bureau", "store", "income"]
    report = sy.evaluate("y", score=score, data=frame, explore=columns, categorical="store", lang="zh")
    assert places(report)[0] == [("store", "=", 317)]
    assert sorted(places(report)[1:]) == [
        [("age", ">", 30), ("age", "<=", 35)],
        [("bureau", "is missing", None)],
    ]
    values = [spot.value.value for spot in report.result.weak_spots]
    assert values == sorted(values)
    assert "“store = 317”上表现较差。另有 2 处薄弱区域。" in report.verdict
    assert all(text in report.to_markdown() for text in ("age ≤ 35", "bureau 缺失"))
    assert any("“30 < age ≤ 35”" in found.message for found in report.findings)


def test_a_region_is_not_told_in_pieces_by_a_column_that_follows_the_score(frame):
    score = np.where(frame.channel == "phone", 1 - frame.true, frame.true)
    assert places(sy.evaluate("y", score=score, data=frame, explore=["channel", "risk"])) == [
        [("channel", "=", "phone")]
    ]


def test_a_column_that_the_model_underuses_does_not_crowd_out_the_pocket(frame):
    rng = np.random.default_rng(5)
    unused = rng.normal(size=(2, ROWS))
    truth = rng.random(ROWS) < expit(1.5 * frame.risk + 0.4 * unused.sum(axis=0) - 2.5)
    columns = frame[["channel", "income"]].assign(one=unused[0], other=unused[1])
    (spot,) = sy.evaluate(truth, score=frame.new, explore=columns).result.weak_spots
    assert [each.column for each in spot.where] == ["channel", "income"]


def test_joined_files_and_odd_columns_are_searched(frame, tmp_path):
    frame[["id", "y", "channel"]].to_csv(tmp_path / "truth.csv", index=False)
    odd = frame.assign(far=np.where(frame.id % 2, np.inf, frame.id), empty=np.nan, customer_id=frame.id // 3)
    odd[["id", "new", "channel", "income", "far", "empty", "customer_id"]][::-1].to_csv(
        tmp_path / "new.csv", index=False
    )
    paths = [tmp_path / "truth.csv", tmp_path / "new.csv"]
    result = sy.evaluate("y", score="new", data=paths, on="id", explore=True).result
    assert result.explored.columns == [f"{paths[0]}:channel", "income", "far"]
    assert result.explored.skipped == {"empty": "constant", "customer_id": "unique"}
    assert [each.value for each in result.weak_spots[0].where] == ["broker", 52_000]


def test_dropped_rows_keep_the_columns_aligned(frame):
    holed = frame.assign(y=frame.y.mask(frame.id % 7 == 0))
    report = sy.evaluate("y", score="new", data=holed, explore=["channel", "income"], missing="drop")
    assert places(report) == POCKET
    assert (
        report.result.weak_spots[0].rows == rows_of(report.result.weak_spots[0], holed[holed.y.notna()]).sum()
    )


def test_ignored_rows_and_long_format_keep_the_columns_aligned(frame):
    given = dict(explore=["channel", "income"])
    padded = frame.assign(y=frame.y.mask(frame.id % 7 == 0, -100))
    assert places(sy.evaluate("y", score="new", data=padded, ignore=-100, **given)) == POCKET
    long = frame.melt(["id", "y", "channel", "income"], ["new", "old"]).sample(frac=1, random_state=0)
    report = sy.evaluate("y", score="value", data=long, model="variable", on="id", explore=True)
    assert (places(report), report.result.explored.columns) == (POCKET, ["channel", "income"])


def test_a_biased_score_is_a_spot_though_it_ranks_well(frame):
    score = np.where(frame.channel == "phone", expit(2.2 * frame.risk - 5), frame.true)
    report = sy.evaluate("y", score=score, data=frame, explore=["channel", "age"])
    assert places(report) == [[("channel", "=", "phone")]]
    assert "times those of other rows with similar predictions" in str(report).replace("\n  ", " ")


def test_the_leader_loses_where_a_rival_knows_more(frame):
    """Each model is true to what it knows, and the leader has no excess loss."""
    rng, young = np.random.default_rng(3), frame.age <= 30
    known, secret = rng.normal(size=(2, ROWS))
    truth = known + secret + 0.5 * rng.normal(size=ROWS)
    preds = {"leader": known, "rival": np.where(young, known + secret, 0)}
    report = sy.evaluate(truth, pred=preds, explore=frame[["age", "income"]])
    (spot,) = [spot for spot in report.result.weak_spots if spot.model == "leader"]
    assert (spot.rival, spot.weak) == ("rival", [])
    np.testing.assert_array_equal(rows_of(spot, frame), young)
    assert spot.models["rival"].value == pytest.approx(np.sqrt(np.mean((truth - preds["rival"])[young] ** 2)))
    assert "“leader” leads overall, but loses to “rival” on “age ≤ 30”" in report.result.verdict


def test_a_users_metric_judges_the_spot(frame):
    missed = sy.MeanMetric("missed", lambda truth, pred: truth > pred, higher_is_better=False)
    (spot,) = sy.evaluate(
        "y", score="new", data=frame, metrics=[missed], explore=["channel", "income"]
    ).result.weak_spots
    inside = frame[rows_of(spot, frame)]
    assert (spot.metric, spot.value.value) == (
        "missed",
        pytest.approx((inside.y > (inside.new >= 0.5)).mean()),
    )


def test_the_command_searches_a_file_and_gates_on_the_spots(frame, tmp_path, command):
    frame.drop(columns=["new", "true"]).to_csv(tmp_path / "rows.csv", index=False)
    words = [
        "report",
        str(tmp_path / "rows.csv"),
        "--truth",
        "y",
        "--score",
        "old",
        "--require",
        "weak_spots<=0",
    ]
    code, output, _ = command(*words, "--explore", "all", "--json")
    (spot,) = json.loads(output)["weak_spots"]
    assert (code, spot["where"][1]) == (1, {"column": "income", "operator": ">", "value": 52_000})
    assert command(*words, "--explore", "age,risk")[0] == 0
    assert command(*words)[0] == 2


@pytest.mark.parametrize("source", ["file", "lazy", "bins"])
def test_streamed_rows_are_searched_in_a_seeded_sample_that_is_said_to_be_one(
    frame, source, tmp_path, monkeypatch
):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 8000)
    path = tmp_path / "rows.parquet"
    frame.drop(columns=["old", "true"]).to_parquet(path)
    given = dict(data=pl.scan_parquet(path) if source == "lazy" else path, score="new", explore=True)
    given |= dict(bins=1000) if source == "bins" else dict(memory="200kB")
    report = sy.evaluate("y", **given)
    # The sample has about 260 of the pocket's rows to place the bound by.
    assert places(report) == [[("channel", "=", "broker"), ("income", ">", pytest.approx(52_000, abs=6000))]]
    assert report.result.explored.sample == pytest.approx(8000, abs=250)
    assert f"a random sample of {report.result.explored.sample:,} rows" in details(report)
    assert sy.evaluate("y", **given).result.weak_spots == report.result.weak_spots
    assert sy.evaluate("y", rng=1, **given).result.weak_spots != report.result.weak_spots


def test_a_dask_frame_is_sampled_from_every_partition(frame, monkeypatch):
    dd = pytest.importorskip("dask.dataframe")
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 8000)
    spread = dd.from_pandas(frame.sort_values("channel", ignore_index=True), npartitions=4)
    result = sy.evaluate("y", score="new", data=spread, explore=["channel", "income", "note"]).result
    assert [[each.column for each in spot.where] for spot in result.weak_spots] == [["channel", "income"]]
    assert (result.explored.sample, result.explored.skipped) == (
        pytest.approx(8000, abs=250),
        {"note": "unique"},
    )


def test_a_fitted_model_is_searched_on_its_features():
    rng = np.random.default_rng(4)
    features = rng.normal(size=(4000, 3))
    truth = features[:, 0] + rng.normal(size=4000) * np.where(features[:, 2] > 1, 4, 1)
    for table in (features, pd.DataFrame(features, columns=["x0", "x1", "x2"])):
        report = sy.evaluate_model(LinearRegression(), table, truth, cv=3, explore=True)
        assert places(report) == [[("x2", ">", pytest.approx(1, abs=0.05))]]


@pytest.mark.parametrize("rows", [1, 2, 5, 30])
def test_a_few_rows_have_no_spot(frame, rows):
    report = sy.evaluate("age", pred=["risk", "income"], data=frame[:rows], explore=True, task="regression")
    assert not report.result.weak_spots


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (dict(explore=True), "other columns of `data=`"),
        (dict(explore={"a": [1, 2]}), "2"),
        (dict(explore={"a": [1, 2, 3]}, interval="none"), "tests what it finds"),
        (dict(explore={"a": [1, 2, 3]}, categorical="b"), "names 'b'"),
        (dict(explore=["agee"], data={"age": [1, 2, 3]}), "Did you mean 'age'"),
        (dict(explore=np.zeros((3, 501))), "the limit is 500"),
    ],
)
def test_bad_input_is_refused(given, message):
    with pytest.raises(sy.InputError, match=message):
        sy.evaluate([0, 1, 1], pred=[0, 1, 0], **given)


@pytest.mark.parametrize("spelling", [None, "%Y/%m/%d", "%Y-%m-%d %H:%M"])
def test_dates_are_searched_as_periods(frame, spelling):
    signed = pd.Series(pd.date_range("2026-01-01", "2026-12-31", ROWS))
    in_march = signed.dt.month == 3
    columns = {"signed": signed.dt.strftime(spelling) if spelling else signed}
    (spot,) = sy.evaluate(frame.y, score=shuffled(frame.true, in_march), explore=columns).result.weak_spots
    assert [(each.column, each.operator, each.value) for each in spot.where] == [("signed", "=", "2026-03")]
    assert spot.rows == in_march.sum()
