import re
import subprocess
import sys
import tomllib
from pathlib import Path
from string import Formatter

import pytest

from steelyard.tasks.registry import METRICS
from steelyard.wording import words
from steelyard.wording.words import entries, has, say

SHARED = Path(words.__file__).parent
# The topics of each file, whether it is shared or lies in a task's or a section's folder.
FILES = [
    {path.stem: tables} if path.parent == SHARED else tables
    for path in SHARED.parents[1].rglob("*.toml")
    for tables in [tomllib.loads(path.read_text("utf-8"))]
]
TOPICS = sorted({topic for topics in FILES for topic in topics})


def placeholders(template):
    """Those that print a value; one that only picks an English plural has no Chinese twin."""
    return {name for _, name, spec, _ in Formatter().parse(template) if name and "|" not in spec}


@pytest.mark.parametrize("topic", TOPICS)
def test_every_entry_has_both_languages_with_the_same_placeholders_and_options(topic):
    for key, entry in entries(topic).items():
        assert set(entry) == {"en", "zh"}, key
        assert placeholders(entry["en"]) == placeholders(entry["zh"]), key
        english, chinese = (set(re.findall("`.*?`", entry[lang])) for lang in ("en", "zh"))
        assert english == chinese, key


def count_entries(table):
    return 1 if "en" in table else sum(map(count_entries, table.values()))


@pytest.mark.parametrize("topic", TOPICS)
def test_every_entry_is_read_and_none_hides_another(topic):
    assert len(entries(topic)) == sum(count_entries(topics.get(topic, {})) for topics in FILES)


@pytest.mark.parametrize("key", METRICS)
def test_every_registered_metric_has_its_words(key):
    key = METRICS[key].topic or key
    assert has(f"names.metric.{key}")
    assert has(f"meanings.{key}")
    assert has(f"explain.metric.{key}.meaning")


def test_every_method_key_and_code_in_a_result_has_its_words(any_result):
    for comparison in any_result.comparisons:
        assert has(f"methods.{comparison.method}")
    for model in any_result.models.values():
        expected = model.threshold.expected if model.threshold else {}
        for key, estimate in [*model.metrics.items(), *model.diagnostics.items(), *expected.items()]:
            assert has(f"names.metric.{key}")
            assert has(f"methods.{estimate.method}")
        for key in model.diagnostics:
            assert has(f"explain.metric.{key}.meaning")
    for finding in any_result.findings:
        assert finding.message != finding.code


def test_counts_are_grouped_and_nouns_agree():
    assert say("tables.heading.rows", "en", count=1) == "1 row"
    assert say("tables.heading.rows", "en", count=12000) == "12,000 rows"


def test_the_verdict_loads_no_drawing_library():
    code = (
        "import sys, steelyard.render.verdict, steelyard.render.findings, steelyard.render.explain;"
        "print(sorted({'rich', 'matplotlib', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
