import json
import os
import subprocess
import sys

import polars as pl
import pytest

import steelyard as sy
from steelyard.errors import as_flags

DEMO = sy.demo.path()
JOB = ["report", DEMO, "--truth", "diagnosis", "--positive", "malignant", "--score", "logistic"]


def evaluated(**options):
    return sy.evaluate(
        "diagnosis", **{"score": "logistic"} | options, data=DEMO, positive="malignant"
    ).to_dict()


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--threshold", "0.3", "--level", "0.9"], dict(threshold=0.3, level=0.9)),
        (
            ["--score", "tree", "--threshold", "tree=0.3"],
            dict(score=["logistic", "tree"], threshold={"tree": 0.3}),
        ),
        (["--maximize", "fbeta", "--beta", "2"], dict(threshold=sy.Goal(maximize="fbeta", beta=2))),
        (["--min-recall", "0.9"], dict(threshold=sy.Goal(min_recall=0.9))),
        (["--min-precision", "0.9"], dict(threshold=sy.Goal(min_precision=0.9))),
        (["--max-fpr", "0.05"], dict(threshold=sy.Goal(max_fpr=0.05))),
        (["--budget", "50"], dict(threshold=sy.Goal(budget=50))),
        (["--budget", "10%"], dict(threshold=sy.Goal(budget=0.1))),
        (["--cost-fp", "1", "--cost-fn", "9"], dict(threshold=sy.Goal(cost_fp=1, cost_fn=9))),
        (["--cost-fp", "0.1", "--cost-fn", "forest"], dict(threshold=sy.Goal(cost_fp=0.1, cost_fn="forest"))),
        (["--by", "size", "--by", "forest"], dict(by=["size", "forest"])),
        (
            ["--metrics", "sensitivity,f1", "--prevalence", "0.01"],
            dict(metrics=["recall", "f1"], prevalence=0.01),
        ),
        (
            ["--labels", "malignant=恶性，benign=良性", "--lang", "zh"],
            dict(labels={"malignant": "恶性", "benign": "良性"}, lang="zh"),
        ),
        (["--weight", "forest", "--cluster", "tree"], dict(weight="forest", cluster="tree")),
        (["--reference", DEMO], dict(reference=pl.read_csv(DEMO)["logistic"])),
    ],
)
def test_flags_mean_what_the_arguments_do(command, flags, options):
    assert command(*JOB, *flags, "--json").json == evaluated(**options)


def test_the_turnover_report(command, shared_data):
    scores = ["--score", "tree", "--score", "forest", "--score", "logistic"]
    ran = command("report", shared_data / "hr_turnover.csv", "--truth", "turnover", *scores, "--full")
    assert ran.code == 0
    assert all(figure in ran.out for figure in ("1,676", " 38", " 59", "477", "0.979"))


def test_several_models_of_probabilities(command, tmp_path):
    (tmp_path / "p.csv").write_text("y,a_cat,a_dog,b_dog,b_cat\ncat,.9,.1,.9,.1\ndog,.2,.8,.2,.8\n")
    flags = ["--proba", "good=a_cat,a_dog", "--proba", "b_dog,b_cat", "--json"]
    models = command("report", tmp_path / "p.csv", "--truth", "y", *flags).json["models"]
    assert {name: model["metrics"]["accuracy"]["value"] for name, model in models.items()} == {
        "good": 1,
        "model 2": 0,
    }


def test_counts(command):
    report = command("counts", "--tp", 45, "--fp", 0, "--fn", 5, "--tn", 0, "--json").json
    metrics = report["models"]["model"]["metrics"]
    assert (metrics["recall"]["value"], metrics["specificity"]["value"]) == (0.9, None)


@pytest.mark.parametrize(
    ("rule", "code"), [("recall>=0.8", 0), ("recall >= 88%", 1), ("fpr<0.1", 0), ("log_loss<=0.15", 1)]
)
def test_the_gate_sets_the_exit_code(command, rule, code):
    ran = command(*JOB, "--require", rule, "--json")
    assert (ran.code, json.loads(ran.out)["checks"][0]["passed"]) == (code, not code)


@pytest.mark.parametrize(
    ("goal", "rule"),
    [("--min-recall", "recall>="), ("--min-precision", "precision>="), ("--max-fpr", "fpr<=")],
)
def test_a_goal_passes_its_own_gate(command, goal, rule):
    target = 0.1 if "fpr" in goal else 0.9
    assert command(*JOB, goal, target, "--require", f"{rule}{target}").code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", DEMO, "--truth", "diagnosis", "--score", "tree"], "`--positive malignant`"),
        ([*JOB, "--threshold", "high"], "takes a number"),
        ([*JOB, "--threshold", "0.2", "--min-recall", "0.9"], "--min-recall"),
        ([*JOB, "-o", "report.pdf"], ".html"),
        ([*JOB, "-o", "nowhere/report.json"], "no folder"),
        (["report", "absent.csv", "--truth", "y", "--pred", "p"], "no file"),
        (["show", DEMO], "not JSON"),
        (["explain", "recal"], "recall"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(command, arguments, message):
    ran = command(*arguments)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_with_no_columns_it_suggests_a_command_that_works(command):
    ran = command("report", DEMO)
    suggested = next(line for line in ran.out.splitlines() if line.endswith("--positive malignant"))
    assert list(command(*suggested.split()[1:], "--json").json["models"]) == ["logistic", "tree", "forest"]


@pytest.mark.parametrize("flag", ["-o", "--rows-out"])
@pytest.mark.parametrize("source", ["in.csv", "*.csv"])
def test_an_input_is_never_overwritten(command, tmp_path, flag, source):
    (tmp_path / "in.csv").write_text("y,p\n1,1\n0,1\n")
    (tmp_path / "link").mkdir()
    (tmp_path / "link" / "out.csv").symlink_to(tmp_path / "in.csv")
    ran = command(
        "report", tmp_path / source, "--truth", "y", "--pred", "p", flag, tmp_path / "link" / "out.csv"
    )
    assert (ran.code, (tmp_path / "in.csv").read_text()) == (2, "y,p\n1,1\n0,1\n")


def test_every_format_is_written_and_a_saved_report_reopens(command, tmp_path):
    names = [tmp_path / f"report.{ending}" for ending in ("json", "md", "csv", "html")]
    ran = command(*JOB, "--by", "size", *(word for name in names for word in ("-o", name)))
    assert sorted(tmp_path.iterdir()) == sorted(names)
    assert command("show", names[0]).out == ran.out
    assert command("show", names[0], "--lang", "zh", "--json").json == evaluated(by="size", lang="zh")
    command("show", names[0], "-o", tmp_path / "again.html")
    assert (tmp_path / "again.html").read_text() == names[3].read_text()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    from steelyard.render.output import write_whole

    def fill_the_disk():
        with write_whole(tmp_path / "report.md") as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    (tmp_path / "report.md").write_text("old")
    with pytest.raises(sy.InputError, match="No space"):
        fill_the_disk()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("report.md", "old")]


def test_options_are_respelled_as_flags():
    text = "Use `missing=\"drop\"`, `min_recall=` or `positive='a b'`."
    assert as_flags(text) == "Use `--missing drop`, `--min-recall` or `--positive 'a b'`."


def test_help_loads_nothing_heavy():
    code = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules)); "
        "from steelyard.cli import main; main(['--help'])"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "typer" in loaded
    assert not {"numba", "matplotlib", "numpy", "polars"} & set(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--truth", "id", "--pred", "id"], "10,000 classes"),
        (["--truth", "y", "--pred", "y", "--by", "id"], "5,000 slices"),
    ],
)
def test_an_id_column_is_refused_under_a_memory_cap(tmp_path, flags, message):
    (tmp_path / "ids.csv").write_text("id,y\n" + "".join(f"c{row},{row % 2}\n" for row in range(300_000)))
    capped = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2 << 30,) * 2); "
        "from steelyard.cli import main; main()"
    )
    ran = subprocess.run(
        [sys.executable, "-c", capped, "report", tmp_path / "ids.csv", *flags], capture_output=True, text=True
    )
    assert ran.returncode == 2
    assert message in ran.stderr


def test_chinese_names_under_an_ascii_locale(tmp_path):
    (tmp_path / "t.csv").write_text("真实,预测\n猫,猫\n狗,猫\n", encoding="utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    flags = ["--truth", "真实", "--pred", "预测", "--positive", "猫", "--json"]
    printed = subprocess.check_output(
        [sys.executable, "-m", "steelyard", "report", tmp_path / "t.csv", *flags], env=ascii_only
    )
    assert json.loads(printed)["models"]["预测"]["metrics"]["recall"]["value"] == 1
