"""`explain` knows the words that reports print, and a Chinese report prints no English ones."""

import html
import re

import fastexcel
import numpy as np
import pytest

import steelyard as sy
from steelyard.render.explain import explain
from steelyard.render.findings import finding_name
from steelyard.render.tables import tables
from steelyard.wording.words import entries
from tests.fixtures.every_report import MODELS, TASKS, report_of
from tests.render.test_catalogue import TOPICS

NOT_IN_REPORTS = ("explain", "aliases", "situations", "terms", "finding_codes")
CATALOGUE = {
    f"{topic}.{key}": entry
    for topic in TOPICS
    if topic not in NOT_IN_REPORTS
    for key, entry in entries(topic).items()
    if key != "no_font"
}
HEADING = re.compile(r"^methods\.|^names\.(metric|task|test)\.|\.(column|title|word|section|outcome)\b")
NOT_TERMS = {"JSON", "CSV", "steelyard", "ln"}
# The field's abbreviations and the names of people, which Chinese texts also write in Latin letters.
USUAL_IN_CHINESE = NOT_TERMS | {
    "AP", "AUC", "F", "F-beta", "FN", "FP", "KS", "MOVER", "PSI", "R", "ROC", "TP", "Top", "mid-p", "p", "t",
    "Bengio", "Brier", "DeLong", "Dirichlet", "Holm", "Kappa", "Koopman", "McNemar", "Nadeau", "Newcombe",
    "PyCaret", "Welch", "Wilson",
}  # fmt: skip
CODES = sorted(
    {key.split(".")[0] for key in entries("findings")} - {"of_model"}
    | {"performance-drop", "prevalence-shift"}
)


def unexplained(words):
    def is_known(word):
        try:
            return bool(explain(word, "en"))
        except sy.InputError:
            return False

    return sorted(word for word in set(words) if not is_known(word))


def latin_words(text):
    """Those outside options and placeholders. The e of 1e-05 is no word."""
    return set(re.findall(r"(?<![\dA-Za-z])[A-Za-z]+(?:[-_][A-Za-z]+)*", re.sub(r"`.*?`|\{.*?\}", " ", text)))


@pytest.fixture(params=[(task, models) for task in TASKS for models in (1, 2)], ids=str)
def report(request):
    return report_of(*request.param, sections=True)


@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("p-value", ["p值", "p 值", "P value", "原始 p 值"]),
        ("Holm's adjustment", ["Adj. p", "校正 p 值", "Holm's method", "Holm 法"]),
        ("Lift", ["lift", "提升度"]),
        ("DeLong's method", ["DeLong", "DeLong test", "DeLong检验"]),
        ("Weak slice (weak-slice)", ["weak-slice", "薄弱分组", "weak slices"]),
        ("Gap between groups (group-gap)", ["recall_gap", "RMSE ratio", "selection rate gap"]),
        ("F2 (f2)", ["F3", "f0.5"]),
        ("Student's t interval", ["skew-t", "经偏度校正的 t 区间"]),
    ],
)
def test_a_word_leads_to_its_own_topic(title, words):
    assert {explain(word, "en").splitlines()[0] for word in words} == {title}


def test_every_heading_and_name_in_the_catalogue_is_explained(lang):
    headings = [entry[lang] for key, entry in CATALOGUE.items() if HEADING.search(key)]
    assert len(headings) > 200
    assert unexplained(text for text in headings if "{" not in text) == []


def test_every_abbreviation_and_proper_name_in_a_sentence_is_explained():
    words = set()
    for entry in CATALOGUE.values():
        words |= latin_words(entry["zh"]) - {"F", "R", "Top"}  # These are parts of F1, R² and Top-5.
        english = re.sub(r"`.*?`", "", entry["en"])
        words.update(re.findall(r"\b[A-Z][a-z]*[A-Z]\w*[+-]?(?!\w)|(?<=[a-z,] )[A-Z][a-z]+\b", english))
    assert {"DeLong", "Holm", "PSI"} <= words
    assert unexplained(words - NOT_TERMS) == []


@pytest.mark.parametrize("code", CODES)
def test_every_finding_is_explained_under_its_code_and_its_chinese_name(code):
    name = finding_name(code, "zh")
    assert not latin_words(name)
    assert explain(code, "zh") == explain(name, "zh")
    assert explain(name, "zh").startswith(f"{name} ({code})")


def test_every_column_metric_test_and_finding_of_a_report_is_explained(report, lang):
    words = {finding.code for finding in report.findings}
    for table in tables(report.result, lang, full=True):
        words.update(part for head in table.header for part in re.split(": |：", head))
        if table.key in ("metrics", "diagnostics", "comparisons"):
            words.update(row[0] for row in table.rows)
        if table.key in ("methods", "comparisons"):
            words.update(row[1 if table.key == "methods" else 5] for row in table.rows)
    assert unexplained(words - {*MODELS, "地区", "年龄", "日期", "好", "坏", "0", "1", "2"}) == []


def test_only_the_name_given_to_an_unnamed_column_is_translated(sample):
    given = {"truth": sample.ill.astype(int), "score": sample.score(2)}
    kinds = np.arange(600) % 2
    unnamed = sy.evaluate(**given, by=kinds, fairness=kinds, time=np.arange(600) // 100, lang="zh")
    assert latin_words(unnamed.to_text(full=True)) <= USUAL_IN_CHINESE
    assert "按“group”分组" in sy.evaluate(**given, by={"group": kinds}, lang="zh").to_text()


def test_no_chinese_sentence_has_english_in_it():
    assert set().union(*(latin_words(entry["zh"]) for entry in CATALOGUE.values())) <= USUAL_IN_CHINESE


def test_a_chinese_report_has_no_english_in_it(report):
    book = fastexcel.read_excel(report.to_xlsx(lang="zh"))
    # The last sheet has the rows of the CSV, whose keys are for programs and the same in any language.
    sheets = (book.load_sheet(name, header_row=None).to_polars() for name in book.sheet_names[:-1])
    cells = [cell for sheet in sheets for row in sheet.rows() for cell in row if isinstance(cell, str)]
    page = re.sub(r"(?s)<(script|style|code)\b.*?</\1>|<.*?>", " ", report.to_html(lang="zh"))
    texts = {
        "brief": report.to_text(lang="zh"),
        "full": report.to_text(lang="zh", full=True),
        "markdown": report.to_markdown(lang="zh"),
        "workbook": " ".join([*book.sheet_names, *cells]),
        "page": html.unescape(page),
    }
    found = {form: latin_words(text.replace("\n", " ")) - USUAL_IN_CHINESE for form, text in texts.items()}
    assert {form: words for form, words in found.items() if words} == {}
