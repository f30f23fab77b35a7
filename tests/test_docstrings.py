"""Every public function and class has a numpydoc docstring that matches its signature, and an example."""

import ast
import doctest
import inspect
import re
import subprocess
import sys

import pytest

import steelyard
from steelyard import demo, metrics
from steelyard.docstrings import SharedParameters
from steelyard.families.metric import Metric

SECTIONS = ["Parameters", "Attributes", "Returns", "Raises", "See Also", "Notes", "References", "Examples"]


def public(module):
    """Each public name of the module and, for a class, its methods and properties."""
    for name in dir(module):
        if inspect.ismodule(thing := getattr(module, name)):
            continue
        yield name, thing
        # The methods of a metric are for steelyard to call, and not for its users.
        for base in inspect.getmro(thing) if inspect.isclass(thing) and not issubclass(thing, Metric) else ():
            for member in vars(base) if base.__module__.startswith("steelyard") else ():
                found = getattr(thing, member)
                if not member.startswith("_") and (inspect.isroutine(found) or isinstance(found, property)):
                    yield f"{name}.{member}", found


PUBLIC = dict([*public(steelyard), *public(metrics), ("demo.path", demo.path)])
each_public = pytest.mark.parametrize("thing", PUBLIC.values(), ids=PUBLIC)


def sections(thing):
    summary, *rest = re.split(r"^([A-Z][\w ]+)\n-{3,}\n", inspect.cleandoc(thing.__doc__ or ""), flags=re.M)
    return summary, dict(zip(rest[::2], rest[1::2], strict=True))


def entries(section):
    """Each name in a section, with its type and its description."""
    found = re.findall(r"^(\S.*?)(?: : (.*))?\n((?:(?: .*)?\n)*)", section + "\n", re.M)
    return [(name, kind, text) for names, kind, text in found for name in names.split(", ")]


def parameters(thing):
    if isinstance(thing, property) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return {}
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return {
        stars.get(parameter.kind, "") + name: parameter
        for name, parameter in inspect.signature(thing).parameters.items()
        if name != "self" and not name.startswith("_")
    }


@each_public
def test_it_has_a_summary_and_the_usual_sections(thing):
    summary, parts = sections(thing)
    assert summary.partition("\n")[0].endswith(".")
    assert list(parts) == [title for title in SECTIONS if title in parts]
    function = getattr(thing, "fget", thing)
    if inspect.isroutine(function) and inspect.signature(function).return_annotation is not None:
        assert entries(parts["Returns"])
    assert all(
        text.strip() for part in ("Attributes", "Returns") for *_, text in entries(parts.get(part, ""))
    )


@each_public
def test_its_parameters_are_those_of_its_signature(thing):
    actual, described = parameters(thing), entries(sections(thing)[1].get("Parameters", ""))
    assert [name for name, _, _ in described] == list(actual)
    for name, kind, text in described:
        assert text.strip(), name
        assert kind or name.startswith("*"), name
        default = actual[name].default
        if stated := re.search(r"default (.+)$", kind):
            assert repr(default) == ("nan" if stated[1] == "nan" else repr(ast.literal_eval(stated[1]))), name
        assert not kind.endswith("optional") or default is not inspect.Parameter.empty, name


@each_public
def test_it_has_an_example_that_shows_a_result(thing):
    """`test_docs.py` runs the examples."""
    examples = doctest.DocTestParser().get_examples(sections(thing)[1]["Examples"])
    assert any(example.want for example in examples)


def test_help_explains_a_shared_parameter():
    described = {name: text for name, _, text in entries(sections(metrics.f1_score)[1]["Parameters"])}
    assert "divides by zero" in described["zero_division"]


def test_shared_entries_are_indented_and_may_be_replaced():
    base = SharedParameters("a : int\n    First.\n\n    More.\nb : int\n    Second.\n")

    def function():
        pass

    function.__doc__ = "Summary.\n\n  {b, a}\n"
    SharedParameters("b : str\n    Other.\n", base).fill(function)
    assert function.__doc__ == "Summary.\n\n  b : str\n      Other.\n  a : int\n      First.\n\n      More.\n"


def test_everything_imports_without_docstrings():
    script = """
import steelyard, steelyard.metrics as m
names = [getattr(module, name) for module in (steelyard, m) for name in dir(module)]
print(m.f1_score([0, 1], [0, 1]), m.r2_score.__doc__)
"""
    done = subprocess.run([sys.executable, "-OO", "-c", script], capture_output=True, text=True)
    assert done.stdout == "1.0 None\n", done.stderr
