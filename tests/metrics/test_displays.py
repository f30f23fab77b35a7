"""The Display classes, beside scikit-learn's on the same calls."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from sklearn import metrics as theirs
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import steelyard as sy
from steelyard import InputError
from steelyard import metrics as ours

X, CODES = make_classification(200, 5, random_state=0, class_sep=0.5)
Y, WEIGHT = np.array(["no", "yes"])[CODES], np.arange(200) % 3 + 0.5
CURVES = {
    "RocCurveDisplay": ("fpr", "tpr", "roc_auc"),
    "PrecisionRecallDisplay": ("precision", "recall", "average_precision", "prevalence_pos_label"),
}


def both(name, method, /, *arguments, **options):
    return [getattr(getattr(module, name), method)(*arguments, **options) for module in (ours, theirs)]


def legend(display):
    return [text.get_text() for text in display.ax_.get_legend().get_texts()]


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("model", [LogisticRegression(), make_pipeline(LinearSVC())])
@pytest.mark.parametrize(
    "options",
    [{}, {"pos_label": "no", "sample_weight": WEIGHT, "name": "mine", "drop_intermediate": True}],
)
def test_curves_from_an_estimator(name, model, options):
    got, wanted = both(name, "from_estimator", model.fit(X, Y), X, Y, plot_chance_level=True, **options)
    if "sample_weight" in options and name == "PrecisionRecallDisplay":
        # Chance is the weighted share of positives, where scikit-learn leaves the weights out.
        wanted.prevalence_pos_label = np.average(options["pos_label"] == Y, weights=WEIGHT)
        wanted.plot(plot_chance_level=True)
    for attribute in CURVES[name]:
        assert getattr(got, attribute) == pytest.approx(getattr(wanted, attribute))
    assert (got.name, got.pos_label) == (wanted.name, wanted.pos_label)
    assert got.line_.get_path().vertices == pytest.approx(wanted.line_.get_path().vertices)
    assert got.chance_level_.get_xydata() == pytest.approx(wanted.chance_level_.get_xydata())
    assert legend(got)[0] == legend(wanted)[0]
    assert got.figure_ is got.ax_.figure


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_for_each_fold(name):
    frame, truth = pd.DataFrame(X), pd.Series(Y)
    folds = cross_validate(LogisticRegression(), frame, truth, return_estimator=True, return_indices=True)
    got, wanted = both(name, "from_cv_results", folds, frame, truth, plot_chance_level=True)
    assert getattr(got, CURVES[name][2]) == pytest.approx(getattr(wanted, CURVES[name][2]))
    assert (len(got.line_), len(legend(got))) == (5, 2)


def test_curves_share_axes_and_take_a_style():
    first = ours.RocCurveDisplay.from_predictions(CODES, X[:, 0], name="_a")
    second = ours.RocCurveDisplay(fpr=[0, 0.5, 1], tpr=[0, 0.9, 1], name="b").plot(first.ax_)
    style = {"c": "red", "lw": 5, "label": "c"}
    third = ours.RocCurveDisplay.from_predictions(
        CODES, X[:, 1], ax=first.ax_, curve_kwargs=style, despine=True
    )
    assert legend(third) == [f"_a (AUC = {theirs.roc_auc_score(CODES, X[:, 0]):.2f})", "b", "c"]
    assert first.line_.get_color() != second.line_.get_color()
    assert (third.line_.get_color(), third.line_.get_linewidth(), third.chance_level_) == ("red", 5, None)
    assert not third.ax_.spines["top"].get_visible()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"normalize": "true", "cmap": "Greens", "xticks_rotation": "vertical", "colorbar": False},
        {
            "labels": ["yes", "no"],
            "display_labels": ["Y", "N"],
            "values_format": ".1f",
            "sample_weight": WEIGHT,
        },
    ],
)
def test_confusion(options):
    got, wanted = both(
        "ConfusionMatrixDisplay", "from_estimator", LogisticRegression().fit(X, Y), X, Y, **options
    )
    assert got.confusion_matrix == pytest.approx(wanted.confusion_matrix)
    assert list(got.display_labels) == list(wanted.display_labels)
    assert [text.get_text() for text in got.text_.flat] == [text.get_text() for text in wanted.text_.flat]
    assert len(got.figure_.axes) == len(wanted.figure_.axes)
    pyplot.figure(got.figure_)
    pyplot.tight_layout()


@pytest.mark.parametrize("kind", ["residual_vs_predicted", "actual_vs_predicted"])
def test_prediction_error(kind):
    model = LinearRegression().fit(X[:, :1], X[:, 1])
    got, wanted = both("PredictionErrorDisplay", "from_estimator", model, X[:, :1], X[:, 1], kind=kind)
    assert got.scatter_.get_offsets().data == pytest.approx(wanted.scatter_.get_offsets().data)
    assert got.line_.get_xydata() == pytest.approx(wanted.line_.get_xydata())
    for subsample, rows in ((20, 20), (0.25, 50), (None, 200)):
        display = ours.PredictionErrorDisplay.from_predictions(
            X[:, 0], X[:, 0], subsample=subsample, kind=kind
        )
        assert len(display.y_true) == rows
        assert (display.y_true == display.y_pred).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ours.RocCurveDisplay.from_predictions(Y, X[:, 0]), "pos_label"),
        (lambda: ours.RocCurveDisplay.from_estimator(LogisticRegression(), X, Y), "fitted"),
        (lambda: ours.PrecisionRecallDisplay([1, 0], [0, 1]).plot(plot_chance_level=True), "prevalence"),
        (lambda: ours.ConfusionMatrixDisplay(np.eye(2), display_labels=["a"]).plot(), "display_labels"),
        (lambda: ours.PredictionErrorDisplay.from_predictions([1], [1], subsample=-1), "subsample"),
    ],
)
def test_bad_calls_say_what_to_mend(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_they_need_no_scikit_learn():
    script = """
import sys
sys.modules["sklearn"] = None
import matplotlib; matplotlib.use("agg")
from steelyard import metrics
for name in ("ConfusionMatrix", "RocCurve", "PrecisionRecall", "PredictionError"):
    assert getattr(metrics, name + "Display").from_predictions([0, 1, 1], [0, 1, 0]).ax_.has_data()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_one_class_has_a_curve_but_no_area():
    with pytest.warns(UserWarning, match="."):
        display = sy.metrics.RocCurveDisplay.from_predictions([0] * 4, [0.1, 0.2, 0.3, 0.4])
    assert np.isnan(display.roc_auc)


def test_the_threshold_plot_is_of_one_population():
    report = sy.evaluate(
        "diagnosis", score="tree", data=sy.demo.path(), positive="malignant", prevalence=0.01
    )
    axes = report.plot("threshold")
    precision, recall, f1 = (np.asarray(line.get_ydata()) for line in axes.lines[:3])
    assert f1 == pytest.approx(2 * precision * recall / (precision + recall))
    assert "1%" in axes.get_ylabel()


@pytest.fixture
def folds():
    return cross_validate(LogisticRegression(), X, Y, cv=3, return_estimator=True, return_indices=True)


def entries(display):
    return [text.get_text() for text in display.ax_.get_legend().get_texts()]


def test_a_list_of_one_name_serves_every_fold(folds):
    mine, wanted = both("RocCurveDisplay", "from_cv_results", folds, X, Y, name=["a"], curve_kwargs=[{}] * 3)
    assert entries(mine) == entries(wanted)


def test_a_styles_label_with_an_underscore_stays_out_of_the_legend():
    hidden = {"plot_chance_level": True, "chance_level_kw": {"label": "_nolegend_"}}
    mine, wanted = both("RocCurveDisplay", "from_predictions", CODES, X[:, 0], **hidden)
    assert entries(mine) == entries(wanted)


def test_bare_keywords_and_curve_kwargs_both_style_the_curve():
    line = ours.RocCurveDisplay.from_predictions(CODES, X[:, 0], curve_kwargs={"c": "red"}, lw=5).line_
    assert (line.get_color(), line.get_linewidth()) == ("red", 5)


def test_a_count_shows_on_a_cell_that_has_no_colour():
    display = ours.ConfusionMatrixDisplay([[0, 1], [40, 250]]).plot(im_kw={"norm": "log"})
    assert [display.text_[at, at].get_color() for at in (0, 1)] == ["black", "white"]


def test_what_does_not_fit_is_named(folds):
    with pytest.raises(InputError, match="`X=` has 50 rows"):
        ours.RocCurveDisplay.from_cv_results(folds, X[:50], Y[:50])
    with pytest.raises(InputError, match="2 curves and the other 1"):
        ours.RocCurveDisplay(fpr=[[0, 1], [0, 1]], tpr=[[0, 1]]).plot()
    with pytest.raises(InputError, match="`ax=` must be one"):
        ours.ConfusionMatrixDisplay([[1]]).plot(ax=pyplot.subplots(1, 2)[1])
