"""Every example in the manual, the docstrings and examples/ runs."""

import doctest
import importlib
import pkgutil
import re
import runpy
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import steelyard as sy

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.M | re.S)
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    shutil.copy(sy.demo.path(), tmp_path)
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, command):
    namespace = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("steelyard "):
                ran = command(*shlex.split(line, comments=True)[1:])
                stated = re.search(r"# exits (\d)", line)
                assert ran.code == (int(stated[1]) if stated else 0), (line, ran.err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_the_reference_names_every_flag():
    import typer

    from steelyard.cli import app

    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    commands = typer.main.get_command(app).commands.values()
    flags = {
        flag for each in commands for option in each.params for flag in option.opts if flag.startswith("-")
    }
    assert {flag for flag in flags if not re.search(rf"{flag}\b(?!-)", reference)} == set()


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda script: script.name)
def test_an_example_runs_and_has_something_to_show(script, capsys):
    Path("tumours.csv").unlink()
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out or any(Path().iterdir())


def test_the_examples_in_docstrings_hold():
    names = [module.name for module in pkgutil.walk_packages(sy.__path__, "steelyard.")]
    # The modules of an engine have no example, and cannot be imported without that engine.
    names = [name for name in names if ">>>" in Path(find_spec(name).origin).read_text(encoding="utf-8")]
    outcomes = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(outcome.attempted for outcome in outcomes) > 0
    assert sum(outcome.failed for outcome in outcomes) == 0
