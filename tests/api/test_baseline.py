import numpy as np
import polars as pl
import pytest

MODELS = ["dummy", "linear", "tree", "forest", "boosting"]


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    hours, city = rng.normal(size=400), rng.choice(["北京", "上海", "广州"], 400)
    amount = hours + 2 * (city == "上海") + rng.normal(size=400)
    frame = pl.DataFrame(
        {"id": [f"c{row}" for row in range(400)], "hours": hours, "city": city, "amount": amount}
    )
    return frame.with_columns(
        pl.col("hours").shift(3).is_null().replace_strict({True: None, False: 1}) * pl.col("hours")
    )


def run(command, tmp_path, frame, *arguments):
    frame.write_csv(tmp_path / "raw.csv")
    return command("baseline", tmp_path / "raw.csv", "--json", *arguments)


def details(report, code):
    return [finding["details"] for finding in report["findings"] if finding["code"] == code]


def test_a_regression_with_text_gaps_and_an_id(command, tmp_path, table):
    ran = run(command, tmp_path, table, "--truth", "amount", "--cv", 3)
    report = ran.json
    assert (report["task"], report["rows"], list(report["models"])) == ("regression", 400, MODELS)
    assert report["models"]["dummy"]["metrics"]["r2"]["value"] < 0.01
    assert report["models"]["linear"]["metrics"]["r2"]["value"] > 0.55
    assert not details(report, "leaky-column") + details(report, "repeated-rows")
    assert "Fitting forest (4 of 5)" in ran.err


def test_a_column_that_gives_the_answer_away_is_named_and_can_be_dropped(command, tmp_path, table):
    frame = table.with_columns(left=pl.when(pl.col("amount") > 1).then(pl.lit("是")).otherwise(pl.lit("否")))
    arguments = ["--truth", "left", "--positive", "是", "--by", "city"]
    report = run(command, tmp_path, frame, *arguments).json
    assert [found["column"] for found in details(report, "leaky-column")] == ["amount"]
    assert (report["rows"], sorted(report["slices"]["city"])) == (100, ["上海", "北京", "广州"])
    assert report["support"][1] == round((frame["left"] == "是").sum() / 4)
    assert not details(run(command, tmp_path, frame, *arguments, "--drop", "amount").json, "leaky-column")


def test_a_stray_word_among_numbers_is_named(command, tmp_path, table):
    frame = table.with_columns(table["amount"].cast(pl.String).scatter(7, "unknown"))
    refused = run(command, tmp_path, frame, "--truth", "city")
    assert (refused.code, "line 9" in refused.err, "--drop" in refused.err) == (2, True, True)
    assert run(command, tmp_path, frame, "--truth", "city", "--drop", "amount").json["rows"] == 100


@pytest.mark.parametrize("name", ["*", "^a.*$"])
def test_a_name_that_reads_as_a_pattern_is_refused(command, tmp_path, table, name):
    refused = run(
        command, tmp_path, pl.DataFrame([table["city"], table["hours"].alias(name)]), "--truth", "city"
    )
    assert (refused.code, "Rename" in refused.err) == (2, True)


def test_the_turnover_table(command, shared_data):
    arguments = ["--truth", "turnover", "--test-size", 0.15, "--seed", 123, "--json"]
    report = command("baseline", shared_data / "turnover_raw.csv", *arguments).json
    assert details(report, "repeated-rows") == [{"count": 712, "rows": 2250}]
    assert report["models"]["forest"]["metrics"]["roc_auc"]["low"] > 0.97


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--truth", "id"], "cannot be split"),
        (["--truth", "amount", "--test-size", 25], "--test-size"),
        (["--truth", "amount", "--test-size", 0.2, "--cv", 3], "one of them"),
        (["--truth", "hours"], "line 2"),
        (
            ["--truth", "amount", "--drop", "id", "--drop", "hours", "--drop", "city"],
            "no column to learn from",
        ),
    ],
)
def test_refusals(command, tmp_path, table, arguments, message):
    ran = run(command, tmp_path, table, *arguments)
    assert ran.code == 2
    assert message in ran.err
