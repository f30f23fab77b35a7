"""Labels as they are printed, and labels that were probably meant to be others."""

import unicodedata
from functools import partial

import pytest

from steelyard import metrics as m

pytestmark = pytest.mark.filterwarnings("error")


def columns(text):
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )


@pytest.mark.parametrize(
    "labels", [["猫", "狗狗", "fox"], ["非常非常非常严重的故障", "正常"], ["e\u0301", "ｂ"]]
)
def test_the_reports_columns_line_up(labels):
    lines = m.classification_report(labels, labels).splitlines()
    assert {columns(line) for line in lines if line} == {len(lines[0])}


@pytest.mark.parametrize(
    ("labels", "names"),
    [(["cat", "dog"], ["dog", "cat"]), (["cat", "dog"], ["Dog", "Cat"]), ([0, 1], ["1", "0"])],
)
def test_names_that_are_the_labels_in_another_order(labels, names):
    with pytest.warns(UserWarning, match="`target_names=` lists the labels in another order"):
        m.classification_report(labels, labels, target_names=names)
    with pytest.warns(UserWarning, match="`display_labels=` lists the labels in another order"):
        m.ConfusionMatrixDisplay.from_predictions(labels, labels, display_labels=names)
    m.classification_report(labels, labels, target_names=names, labels=labels[::-1])


def test_names_that_only_overlap_with_the_labels():
    assert "2" in m.classification_report([0, 1], [0, 1], target_names=["1", "2"], output_dict=True)


@pytest.mark.parametrize(
    "metric", [partial(m.classification_report, zero_division=0), m.accuracy_score, m.cohen_kappa_score]
)
@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        (["1", "0"], ["1.0", "0.0"]),
        (["1", "x"], ["1.0", "x"]),
        (["1", "0"], ["True", "False"]),
        (["Yes", "No"], ["yes ", "no "]),
    ],
)
def test_one_label_in_two_spellings(metric, truth, pred):
    with pytest.warns(UserWarning, match=f"{truth[0]!r} and the predictions have {pred[0]!r}"):
        metric(truth, pred)


def test_letters_that_differ_in_case_may_be_classes():
    assert m.accuracy_score(["a", "b"], ["A", "b"]) == 0.5
