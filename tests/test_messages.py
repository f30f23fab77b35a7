"""Every error and every line of help has its Chinese, and the compiled catalogue is up to date."""

import ast
import pickle
import re
from pathlib import Path
from string import Formatter

import pytest
import typer.main

import steelyard as sy
from steelyard.cli import app
from steelyard.errors import InputError, counted, listing
from steelyard.messages import DOMAIN, LOCALES, Message, catalogue, translated

SOURCE = Path(sy.__file__).parent
# Which argument of each function is a message's template.
TEMPLATE_AT = {"InputError": 0, "Message": 0, "counted": 1, "need": 1, "flag": 2}


def calls():
    """Each call that takes a template. The drop-in functions have no `lang=`, and stay English."""
    for path in sorted(SOURCE.rglob("*.py")):
        if path.relative_to(SOURCE).parts[0] == "metrics":
            continue
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            name = isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", ""))
            if name in TEMPLATE_AT and len(node.args) > TEMPLATE_AT[name]:
                yield f"{path.relative_to(SOURCE)}:{node.lineno}", node, node.args[TEMPLATE_AT[name]]


@pytest.fixture(scope="module")
def found():
    return list(calls())


@pytest.fixture(scope="module")
def english(found):
    program = typer.main.get_command(app)
    commands = [program, *program.commands.values()]
    helps = {each.help for command in commands for each in (command, *command.params)}
    panels = {each.rich_help_panel for command in commands for each in command.params} - {None}
    return helps | panels | {text.value for _, _, text in found if isinstance(text, ast.Constant)}


@pytest.fixture(scope="module")
def chinese():
    read_po = pytest.importorskip("babel.messages.pofile").read_po
    with (LOCALES / "zh" / "LC_MESSAGES" / f"{DOMAIN}.po").open("rb") as file:
        return {entry.id: entry.string for entry in read_po(file) if entry.id and not entry.fuzzy}


def fields(template):
    return {part[1:] for part in Formatter().parse(template) if part[1] is not None}


def options(text):
    return set(re.findall(r"`[^`]+`", text))


def test_no_message_is_put_together_before_it_is_translated(found):
    assert [place for place, _, text in found if isinstance(text, ast.JoinedStr | ast.BinOp)] == []


def test_each_template_is_given_its_fields(found):
    for place, call, text in found:
        if isinstance(text, ast.Constant) and call.keywords:
            assert {field[0] for field in fields(text.value)} == {each.arg for each in call.keywords}, place


def test_every_message_is_translated(english, chinese):
    assert sorted(text for text in english if not chinese.get(text)) == []


def test_no_translation_is_left_over(english, chinese):
    assert sorted(set(chinese) - english) == []


def test_a_translation_keeps_the_values_and_the_options(chinese):
    for text, translation in chinese.items():
        assert (fields(translation), options(translation)) == (fields(text), options(text)), text


def test_the_compiled_catalogue_is_up_to_date(chinese):
    assert {text: catalogue("zh").gettext(text) for text in chinese} == chinese, "Run `make messages`."


def test_a_message_is_translated_with_its_parts_after_crossing_a_process():
    error = InputError(
        "{name} is empty.", name=Message("sheet {title!r} of {name}", title="{一}", name="a.xlsx")
    )
    error = pickle.loads(pickle.dumps(error))
    assert str(error) == translated(error, "en") == "sheet '{一}' of a.xlsx is empty."
    assert translated(error, "zh") == "a.xlsx 的工作表 '{一}' 是空的。"


def test_counts_and_lists_are_translated():
    assert [counted(1, "row"), counted(2000, "row")] == ["1 row", "2,000 rows"]
    assert translated(counted(2000, "row"), "zh") == "2,000 行"
    assert translated(listing([1, 2, 3], 2), "zh") == "1, 2 及另外 1 个"


def test_python_gets_errors_in_the_language_that_it_asks_for():
    with pytest.raises(InputError, match=r"^truth 有 3 行，而 pred 有 2 行"):
        sy.evaluate([0, 1, 1], pred=[0, 1], lang="zh")
