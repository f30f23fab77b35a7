import csv

import numpy as np
import polars as pl
import pytest

import steelyard as sy

DEMO = sy.demo.path()


@pytest.fixture
def report(tmp_path):
    scores = {"new": "logistic", "old": "tree"}
    made = sy.evaluate("diagnosis", score=scores, data=DEMO, positive="malignant", threshold=0.3)
    made.save(tmp_path / "report.json")
    return made


@pytest.fixture
def run(command, report, tmp_path):
    def run(text, *flags):
        (tmp_path / "new.csv").write_text(text, "utf-8")
        return command(
            "apply", tmp_path / "report.json", tmp_path / "new.csv", "-o", tmp_path / "out.csv", *flags
        )

    return run


def written(folder):
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def test_the_files_cells_and_order_are_kept(run, report, tmp_path):
    text = 'id,logistic,note\n007,0.30,"a, ""b""\nc"\n001,,NA\n12345678901234567890,1e-3,恶性\n'
    ran = run(text, "--model", "new")
    header, *rows = written(tmp_path)
    assert (ran.code, header) == (0, ["id", "logistic", "note", "score", "flagged", "probability"])
    assert [row[:3] for row in rows] == [
        ["007", "0.30", 'a, "b"\nc'],
        ["001", "", "NA"],
        ["12345678901234567890", "1e-3", "恶性"],
    ]
    assert [row[4] for row in rows] == ["true", "", "false"]
    assert [float(row[5]) for row in rows[::2]] == report.apply([0.3, 0.001], "new")["probability"].to_list()
    assert "1 in all, the first at line 4" in ran.err
    assert "left out" not in ran.err


def test_text_cannot_run_as_a_formula(run, tmp_path):
    ran = run("=name,tree\n=1+1,0.5\n-5,0.5\n@a,0.5\nb;=c,0.5\n", "--model", "old")
    assert [row[0] for row in written(tmp_path)] == ["'=name", "'=1+1", "-5", "'@a", "b;'=c"]
    assert "given an apostrophe: 4." in ran.err


def test_semicolons_and_decimal_commas_are_kept(run, tmp_path):
    run("tree;amount\n0,25;-1.234,5\n", "--model", "old")
    header, row = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert header == "tree;amount;score;flagged;probability"
    assert row.startswith("0,25;-1.234,5;0,25;false;0,")


def test_no_column_is_replaced_and_blank_lines_are_told_of(run, tmp_path):
    ran = run("probability,id\n0.9,1\n\n0.1,2\n", "--model", "new", "--score", "probability")
    assert written(tmp_path)[0] == ["probability", "id", "score", "flagged", "probability_applied"]
    assert "'probability_applied'" in ran.err
    assert "are left out: 1" in ran.err


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("logistic\n0.5\n", [], "`--model`"),
        ("p\n0.5\n", ["--model", "new"], "`--score`"),
        ("id,logistic\n1,0.5\n2,high\n", ["--model", "new"], "line 3"),
        ("id,logistic\n1,0.5\n2,50\n", ["--model", "new"], "line 3"),
    ],
)
def test_bad_input_leaves_the_old_output(run, tmp_path, text, flags, words):
    (tmp_path / "out.csv").write_text("old")
    ran = run(text, *flags)
    assert (ran.code, (tmp_path / "out.csv").read_text()) == (2, "old")
    assert words in ran.err


def test_an_input_is_never_overwritten(command, report, tmp_path):
    (new := tmp_path / "new.csv").write_text("logistic\n0.5\n")
    ran = command("apply", tmp_path / "report.json", new, "-o", new, "--model", "new")
    assert (ran.code, new.read_text()) == (2, "logistic\n0.5\n")


def test_several_files_of_any_format_are_one_table(command, report, tmp_path):
    frame = pl.DataFrame({"logistic": np.float32([0.3, 0.2]), "tags": [[1, 2], []], "id": ["01", "02"]})
    frame.write_parquet(tmp_path / "a.parquet")
    (tmp_path / "b.csv").write_text("id,tags,logistic\n03,x,0.9\n")
    files = [tmp_path / name for name in ("report.json", "a.parquet", "b.csv")]
    assert command("apply", *files, "-o", tmp_path / "out.csv", "--model", "new").code == 0
    assert [(row[1], row[2], row[4]) for row in written(tmp_path)[1:]] == [
        ("[1, 2]", "01", "true"),
        ("[]", "02", "false"),
        ("x", "03", "true"),
    ]


def test_many_classes_come_from_the_reports_columns(command, tmp_path):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(300, 3))
    truth = np.array(["a", "b", "c"])[(logits + rng.gumbel(size=(300, 3))).argmax(axis=1)]
    frame = pl.DataFrame(3 * logits, schema=["z_a", "z_b", "z_c"]).with_columns(y=truth)
    frame.write_csv(rows := tmp_path / "rows.csv")
    command("report", rows, "--truth", "y", "--logits", "z_c,z_a,z_b", "-o", tmp_path / "report.json")
    assert command("apply", tmp_path / "report.json", rows, "-o", tmp_path / "out.csv").code == 0
    expected = sy.Report.load(tmp_path / "report.json").apply(frame)
    assert pl.read_csv(tmp_path / "out.csv").equals(frame.hstack(expected))


def test_a_lone_columns_blanks_are_rows(run, tmp_path):
    run('tree\n""\n0.9\n\n0.1\n""\n', "--model", "old")
    assert [row[2] for row in written(tmp_path)[1:]] == ["", "true", "", "false", ""]


def test_nested_columns_are_kept_as_json(command, report, tmp_path):
    frame = pl.DataFrame({"tree": [0.5], "doc": [{"name": "x"}]})
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_ndjson(tmp_path / "a.jsonl")
    for name in ("a.parquet", "a.jsonl"):
        command(
            "apply",
            tmp_path / "report.json",
            tmp_path / name,
            "-o",
            tmp_path / f"{name}.csv",
            "--model",
            "old",
        )
        assert pl.read_csv(tmp_path / f"{name}.csv")["doc"].item() == '{"name": "x"}'


def test_each_label_keeps_its_column_in_any_order(command, tmp_path):
    frame = pl.DataFrame({"a": [1, 0, 1, 0], "b": [0, 1, 1, 0], "u": [0.9, 0.1] * 2, "v": [0.2, 0.8] * 2})
    frame.write_csv(rows := tmp_path / "rows.csv")
    sy.evaluate(["a", "b"], score=["u", "v"], data=frame, task="multilabel").save(tmp_path / "r.json")
    command("apply", tmp_path / "r.json", rows, "-o", tmp_path / "out.csv", "--score", "v,u")
    assert pl.read_csv(tmp_path / "out.csv")["flagged_a"].to_list() == [True, False] * 2
