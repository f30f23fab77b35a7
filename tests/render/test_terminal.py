import io
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console
from scipy.special import expit

import steelyard as sy
from steelyard.render.brief import brief_tables
from steelyard.render.columns import wrap
from steelyard.render.tables import heading, tables
from steelyard.render.terminal import print_report, report_text
from steelyard.results.result import Finding
from tests.fixtures.every_report import TASKS, report_of
from tests.fixtures.wording import meanings


def printed(result, lang="en", width=80, **options):
    console = Console(file=io.StringIO(), width=width)
    print_report(result, lang, console, **options)
    return console.file.getvalue()


@pytest.mark.parametrize("width", [50, 80, 140])
def test_every_line_fits_and_no_number_is_cut(any_result, lang, width):
    full = width == 80
    text = printed(any_result, lang, width, full=full)
    assert max(map(cell_len, text.splitlines())) <= width
    shown = set(text.split())
    for table in tables(any_result, lang, full=True) if full else brief_tables(any_result, lang)[0]:
        assert {word for row in table.rows for cell in row[table.labels :] for word in cell.split()} <= shown


def two_models():
    rng = np.random.default_rng(0)
    signal, *noises = rng.normal(size=(3, 2000))
    scores = {"old": expit(signal + noises[0]), "new": expit(2 * signal + noises[1])}
    return {"truth": rng.random(2000) < expit(signal - 1), "score": scores}


@pytest.mark.parametrize("task", TASKS)
def test_two_models_fit_about_forty_lines(task, lang):
    result = report_of(task, 2).result
    lines = printed(result, lang, flags=True).splitlines()
    assert len(lines) <= 44
    assert any(line.startswith("`--full`") for line in lines[-3:])
    assert "--full" not in printed(result, lang, flags=True, full=True)


def test_what_was_asked_for_by_name_is_shown_and_the_rest_is_named():
    given = two_models()
    report = sy.evaluate(**given, by={"shop": np.arange(2000) % 3}, require=["npv>=0.1", "f2>=0.1"])
    assert all(re.search(f"^{name} +0", str(report), re.M) for name in ("NPV", "F2"))
    assert all(title in str(report) for title in ("By “shop”", "Checks"))
    hidden = len(report.result.models["new"].metrics) - 8
    assert f"{hidden} more metrics, the confusion matrix" in " ".join(str(report).split())
    named = ["brier", "ks", "npv", "fpr", "mcc", "kappa", "f1", "specificity", "calibration_slope"]
    text = str(sy.evaluate(**given, metrics=named))
    assert "more metrics" not in text
    assert "Calibration slope" in text
    assert len(re.findall("old − new", text)) == 8


def test_findings_that_do_not_fit_are_named():
    result = sy.evaluate(**two_models()).result
    result = replace(result, findings=[Finding(code=f"code-{at}", message="Look.") for at in range(5)])
    assert "2 more findings (code-3 and code-4)" in report_text(result, "en")
    assert report_text(result, "en", full=True).count("Look.") == 5


def test_each_p_value_has_its_test_beside_it():
    report = sy.evaluate(**two_models())
    for text in (report.to_text(full=True), report.to_markdown()):
        for metric, test in [("ROC AUC", "DeLong"), ("Accuracy", "McNemar"), ("Log loss", "paired t")]:
            assert re.search(rf"{metric}\b.*old − new.*\d[ |]+{test}", text)


def test_the_command_prints_the_deciles_in_full(command, tmp_path):
    sy.evaluate(**two_models()).save(saved := tmp_path / "report.json")
    assert "Lift" not in command("show", saved).out
    assert "Lift" in command("show", saved, "--full").out
    assert "Methods" in command("counts", "--tp", 9, "--fp", 1, "--fn", 2, "--tn", 8, "--full").out


@pytest.mark.parametrize("width", [40, 80])
def test_long_names_are_wrapped_and_never_cut(sample, width):
    names = [f"xgboost_depth{depth}_tuned_v2" for depth in (4, 6)]
    text = printed(sample.result(score={name: sample.score(2) for name in names}), width=width)
    assert "…" not in text
    heading = text[text.index("\nMetrics\n") :].partition("\nWhich")[0]
    assert all(name[:18] in heading for name in names)
    assert (width == 80) <= all(name in heading for name in names)


def test_tables_are_rectangular_in_full_too(any_result, lang):
    for table in tables(any_result, lang, full=True):
        assert {len(row) for row in table.rows} == {len(table.header)}


def test_plain_text_is_what_the_terminal_shows(any_result):
    assert report_text(any_result, "en") + "\n" == printed(any_result)


def test_three_models_stand_side_by_side_at_80_columns(sample):
    result = sample.result(score={name: sample.score(2) for name in ("tree", "forest", "logistic")})
    assert re.search(r"^Metric +tree +forest +logistic$", report_text(result, "en"), re.MULTILINE)


def test_chinese_labels_line_up(lang):
    result = sy.evaluate(["猫", "波斯长毛猫", "猫"], pred=["猫", "猫", "波斯长毛猫"]).result
    lines = report_text(result, lang).splitlines()
    start = next(at for at, line in enumerate(lines) if "↓" in line)
    assert len({cell_len(line) for line in lines[start : start + 4]}) == 1


def test_the_matrix_and_meanings_use_the_counts():
    result = sy.from_counts(tp=477, fp=38, fn=59, tn=1676).result
    (matrix,) = (table for table in tables(result, "en") if table.key == "confusion")
    assert matrix.rows == [["0", "1,676", "38"], ["1", "59", "477"]]
    told = meanings(result, "model", "en")
    assert told["recall"] == "Of the 536 that are class 1, it found 477."
    assert told["npv"] == "Of the 1,735 it left unflagged, 1,676 are truly not class 1."
    assert told["specificity"] in printed(result, width=140)
    assert told["specificity"] not in printed(result)


def test_meanings_follow_the_positive_class_in_any_order():
    truth, pred = list("猫猫猫猫猫猫狗狗狗狗"), list("猫猫狗猫猫猫猫猫狗狗")
    for labels in (["猫", "狗"], ["狗", "猫"]):
        result = sy.evaluate(truth, pred=pred, positive="猫", labels=labels).result
        assert meanings(result, "model", "zh")["precision"] == "判为正例的 7 行中，5 行确实是“猫”。"


def test_the_heading_states_the_rule_and_dropped_rows():
    result = sy.evaluate([0, 1, 1], score=[0.2, 0.8, None], missing="drop", threshold=0.25).result
    assert heading(result, "en") == [
        "Binary classification",
        "2 rows",
        "1 dropped for missing values",
        "positive: class 1",
        "flagged when score >= 0.25",
    ]


def test_many_classes_show_the_most_confused_pairs():
    truth = [f"c{at}" for at in range(30)] + ["c7"] * 3
    result = sy.evaluate(truth, pred=["c1", *truth[1:30], "c9", "c9", "c9"]).result
    (pairs,) = (table for table in tables(result, "en") if table.key == "pairs")
    assert pairs.rows == [["c7", "c9", "3", "75.0%"], ["c0", "c1", "1", "100.0%"]]


def test_a_cap_on_slices_keeps_the_weak_and_says_so(sample):
    result = sample.result(score=sample.score(2), by=[f"s{at % 50}" for at in range(600)])
    (parts,) = result.slices.values()
    parts["s9"] = replace(parts["s9"], weak=["model"])
    (table,) = (table for table in tables(result, "en") if table.key == "slices")
    assert [row[0] for row in table.rows if row[2].endswith("*")] == ["s9"]
    assert any(note.startswith("12 of 50 slices") for note in table.notes)


def test_a_slice_says_which_classes_it_averaged():
    result = sy.evaluate(list("ababc"), pred=list("ababc"), by=list("xxyyy")).result
    assert "In “x”, averages cover only “a” and “b”." in report_text(result, "en")


def test_folds_are_listed(sample):
    result = sample.result(score=sample.score(2))
    result.models["model"].folds["roc_auc"] = [0.9, None]
    assert [table.rows for table in tables(result, "en") if table.key == "folds"] == [
        [["1", "0.900"], ["2", "–"]]
    ]


def test_deciles_are_only_in_full(sample):
    result = sample.result(score=sample.score(2))
    assert "deciles" not in {table.key for table in tables(result, "en")}
    assert "deciles" in {table.key for table in tables(result, "en", full=True)}


def test_the_command_spells_options_as_flags_but_leaves_labels_alone():
    result = sy.evaluate(["`a=`", "b"], score=[5, -5], positive="`a=`").result
    text = printed(result, flags=True)
    assert "`--threshold`" in text
    assert "--a" not in text


@given(st.text("ab 1.猫狗，。“”（`"), st.integers(4, 30))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = wrap(text, width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(cell_len, lines)) <= width


def test_tables_say_which_population_they_describe(sample, lang):
    def notes(**options):
        result = sample.result(score=sample.score(2), threshold=sy.Goal(maximize="f1"), **options)
        return {table.key: " ".join(table.notes) for table in tables(result, lang)}

    restated, plain = notes(prevalence=0.02), notes()
    for key in ("expected", "classes", "confusion"):
        assert "2%" in restated[key]
        assert "2%" not in plain[key]
