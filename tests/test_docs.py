"""Every example in the manual, the docstrings and examples/ runs."""

import doctest
import importlib
import pkgutil
import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import typer

import steelyard as sy
from docs import refresh
from docs.refresh import EXAMPLE, PAGES, ROOT, run_examples
from steelyard.cli import app

WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8"))]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_pages_examples_run(page):
    text = page.read_text(encoding="utf-8")
    if "import mlflow" in text:
        pytest.importorskip("mlflow")
    run_examples(text)


def test_an_example_that_exits_otherwise_than_it_says_fails():
    with pytest.raises(RuntimeError, match="exits with 0"):
        run_examples("```sh\nsteelyard explain recall  # exits 1\n```\n")


@pytest.mark.parametrize(
    ("stale", "fresh"), [("", "1\n\n2\n\n3\n"), ("9\n", "1\n\n2\n\n3\n"), ("9\n\n9\n…\n", "1\n\n2\n…\n")]
)
def test_a_stale_output_fails_the_check_until_it_is_rewritten(stale, fresh, monkeypatch):
    example = "```python\nprint(1, 2, 3, sep='\\n\\n')\n```\n\n```text\n{}```\n\nProse.\n"
    page = Path("page.md")
    page.write_text(example.format(stale), encoding="utf-8")

    def run(*flags):
        monkeypatch.setattr("sys.argv", ["refresh.py", *flags, page.name])
        refresh.main()

    with pytest.raises(SystemExit, match=r"page\.md"):
        run("--check")
    run()
    assert page.read_text(encoding="utf-8") == example.format(fresh)
    run("--check")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", ["README.md", "README.zh.md"])
def test_the_readme_lists_every_page(name):
    readme = (ROOT / name).read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_the_reference_names_every_public_function_and_class():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\.\. auto\w+:: (\w+)$", page, re.M)) == set(sy.__all__)


def test_every_flag_has_the_help_that_the_reference_is_made_from():
    commands = typer.main.get_command(app).commands.values()
    assert [(each.name, flag.name) for each in commands for flag in each.params if not flag.help] == []


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda script: script.name)
def test_an_example_runs_and_has_something_to_show(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out or any(Path().iterdir())


def test_the_examples_in_docstrings_hold():
    names = [module.name for module in pkgutil.walk_packages(sy.__path__, "steelyard.")]
    # The modules of an engine have no example, and cannot be imported without that engine.
    names = [name for name in names if ">>>" in Path(find_spec(name).origin).read_text(encoding="utf-8")]
    outcomes = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(outcome.attempted for outcome in outcomes) > 0
    assert sum(outcome.failed for outcome in outcomes) == 0
