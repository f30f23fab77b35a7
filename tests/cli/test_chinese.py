"""Under `--lang zh`, the help, the errors and the listing of columns are Chinese."""

import re

import pytest
import typer.main

from steelyard.cli import app

# Three English words in a row, which no flag, name or value makes.
ENGLISH = re.compile(r"\b[A-Za-z][a-z]* [a-z]+ [a-z]+\b")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("label,score,words,gaps\n1,0.9,x,\n0,0.2,0.5,1\n1,0.7,y,\n0,0.4,0.1,1\n")
    return path


@pytest.mark.parametrize("name", ["", *typer.main.get_command(app).commands])
def test_the_help_is_chinese_when_asked_and_english_afterwards(command, name):
    chinese = command(*name.split(), "--help", "--lang=zh").out
    assert "用法" in chinese
    assert not re.findall(r"Options|Arguments|Commands|required", chinese)
    assert not ENGLISH.findall(chinese)
    assert "…" not in chinese  # Rich cuts a long run of Chinese that it cannot wrap at a space.
    assert "Show this help." in command(*name.split(), "--help").out


@pytest.mark.parametrize(
    ("flags", "english", "chinese"),
    [
        ("--score scor", "Did you mean 'score'?", "是否想用 'score'？"),
        ("--score words", "'x' in column 'words', line 2 of", "t.csv 第 2 行的 'x' 不是数字（其下还有 1 个"),
        ("--score gaps", "has 2 missing values, the first at line 2", "列 'gaps' 有 2 个缺失值，最先出现在"),
        ("--score gaps", "`--missing drop`", "`--missing drop`"),
        ("--score score --positiv 1", "Did you mean `--positive`", "没有 `--positiv` 这个选项。是否想用"),
        ("--score score --bins many", "`--bins` cannot be 'many'", "`--bins` 不能是 'many'"),
        ("--score score --json=yes", "`--json` takes no value", "`--json` 不带值"),
        ("--score", "`--score` needs a value", "`--score` 后面需要一个值"),
    ],
)
def test_errors_say_the_same_in_both_languages(command, table, flags, english, chinese):
    for lang, expected in (("en", english), ("zh", chinese)):
        run = command("report", table, "--lang", lang, "--truth", "label", *flags.split())
        assert (run.code, expected in run.err) == (2, True), run.err
    assert run.err.startswith("错误：")
    assert not ENGLISH.findall(run.err)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("report", "缺少 FILE..."),
        ("counts --tp 1", "缺少 `--fp`"),
        ("show a.json b.json", "不属于任何选项：b.json。"),
        ("repor", "没有 'repor' 这个命令"),
    ],
)
def test_a_wrong_command_line_is_explained(command, words, said):
    run = command(*words.split(), "--lang", "zh")
    assert (run.code, said in run.err) == (2, True), run.err


def test_the_listing_is_chinese_and_keeps_the_language_in_its_command(command, table):
    run = command("--lang", "zh", "report", table)
    assert re.search(r"score +概率 +例如 0\.9", run.out)
    assert "--lang zh --truth label --score score" in run.out
    assert not ENGLISH.findall(run.out + run.err)
