"""No two names get one label, no label is clipped, and a plot says what it leaves out."""

import re
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from matplotlib.figure import Figure

import steelyard as sy
from steelyard.drawing.fonts import ems
from steelyard.drawing.labels import labels_for
from steelyard.metrics import ConfusionMatrixDisplay, PredictionErrorDisplay, RocCurveDisplay
from steelyard.render.plots import kinds_of

pytestmark = pytest.mark.filterwarnings("ignore:No font", "ignore:系统中没有", "ignore:Glyph")

NEWSGROUPS = [
    "comp.os.ms-windows.misc", "comp.sys.ibm.pc.hardware", "comp.sys.mac.hardware", "rec.sport.baseball",
    "rec.sport.hockey", "talk.politics.guns", "talk.politics.mideast", "talk.politics.misc",
]  # fmt: skip
COMPLAINTS = [f"家用电器与厨房用品类目下的第{at}号商品售后服务投诉" for at in range(30)]
MODELS = [f"xgboost_depth{depth}_tuned_v2" for depth in (4, 6, 8, 10, 12)]


@st.composite
def similar_names(draw, fewest=2, most=6):
    """Names that share long stretches, and differ in a few characters anywhere among them."""
    stretch = st.builds(
        str.__mul__, st.sampled_from(["x", "model_", "long name ", "类别"]), st.integers(0, 25)
    )
    shared = draw(st.lists(stretch, min_size=3, max_size=3))
    own = st.tuples(*[st.text("46a _…\n类(2)", max_size=3)] * 2)
    names = own.map(lambda parts: f"n{shared[0]}{parts[0]}{shared[1]}{parts[1]}{shared[2]}n")
    return draw(st.lists(names, min_size=fewest, max_size=most, unique=True))


def read(texts):
    return [" ".join(text.get_text().split()) for text in texts]


def differ(texts):
    return len(set(texts)) == len(texts)


def inside(ax):
    ax.figure.draw_without_rendering()
    box = ax.get_tightbbox()
    return all(ax.figure.bbox.padded(1).contains(*corner) for corner in box.get_points())


def apart(labels):
    boxes = [label.get_window_extent() for label in labels if label.get_text()]
    return not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@given(similar_names(most=12) | st.lists(st.text(), max_size=6), st.integers(8, 22), st.integers(1, 3))
@example(["a", "a ", "a (2)", "é", "e\u0301"], 8, 1)
def test_any_names_get_labels_that_read_differently(names, width, lines):
    assert differ([" ".join(label.split()) for label in labels_for(names, width, lines)])


@given(st.text("ab_. 类", min_size=1, max_size=80), st.text("ab_. 类", max_size=80), st.integers(8, 22))
def test_a_label_fits_and_keeps_the_part_that_differs(before, after, width):
    for label, digit in zip(labels_for([f"{before}{at}{after}" for at in "46"], width, 1), "46", strict=True):
        assert digit in label
        assert ems(label) <= width
        assert "\n" not in label


@settings(max_examples=5, deadline=None)
@given(similar_names(3, 3), st.booleans())
def test_in_no_plot_do_two_names_share_a_label(names, own_figure):
    def drawn(report, kind, **options):
        return report.plot(kind, None if own_figure else Figure((4, 3)).add_subplot(), **options)

    rng, codes = np.random.default_rng(0), np.arange(90) % 3
    groups = np.array(names, object)[codes]
    models = sy.evaluate(np.arange(90) % 2, score={name: rng.random(90) for name in names}, by=groups)
    classes = sy.evaluate(codes, proba=rng.dirichlet([1] * 3, 90), labels=dict(enumerate(names)))
    for report, kind in ((models, "gains"), (models, "slices"), (classes, "roc")):
        assert differ(read(drawn(report, kind).get_legend().get_texts()))
    for report, kind in ((models, "compare"), (models, "slices"), (classes, "confusion")):
        ax = drawn(report, kind)
        assert differ(read(ax.get_yticklabels()))
        assert differ(read(ax.get_xticklabels()))
    assert differ(read(drawn(models, "ks", model=name).title for name in names))
    pyplot.close("all")
    curves = RocCurveDisplay(fpr=[[0, 1]] * 3, tpr=[[0, 1]] * 3, name=names).plot(Figure().add_subplot())
    assert differ(read(curves.ax_.get_legend().get_texts()))


@pytest.mark.parametrize("names", [NEWSGROUPS, COMPLAINTS[:3], COMPLAINTS[:9], COMPLAINTS])
def test_long_class_names_are_whole_apart_and_within_the_figure(names):
    truth, pred = np.random.default_rng(0).choice(names, (2, 600))
    display = ConfusionMatrixDisplay.from_predictions(truth, pred, include_values=False)
    for ax in (sy.evaluate(truth, pred=pred).plot("confusion"), display.ax_):
        assert inside(ax)
        assert apart(ax.get_yticklabels())
        assert ax.get_xticklabels()[0].get_rotation() or apart(ax.get_xticklabels())
        for label in ax.get_yticklabels():
            assert set(re.sub(r"\s|\[\d+]", "", label.get_text()).split("→")) <= set(names)


def test_a_display_makes_room_for_a_long_legend_but_not_for_hundreds_of_classes():
    name = "xgboost_depth4_tuned_v2_with_monotone_constraints"
    assert inside(RocCurveDisplay(fpr=[0, 1], tpr=[0, 1], roc_auc=0.5, name=name).plot().ax_)
    matrix = ConfusionMatrixDisplay(np.eye(120)).plot(include_values=False)
    assert max(matrix.figure_.get_size_inches()) < 10


def test_prices_are_written_in_full_and_apart():
    price = np.linspace(50_000, 2_000_000, 50)
    display = PredictionErrorDisplay.from_predictions(price, price[::-1], kind="actual_vs_predicted")
    for ax in (sy.evaluate(price, pred=price[::-1]).plot("predicted"), display.ax_):
        assert inside(ax)
        assert "2,000,000" in read(ax.get_yticklabels())
        assert apart(ax.get_xticklabels())


@pytest.fixture(scope="module")
def five_models():
    rng = np.random.default_rng(1)
    truth = rng.random(300) < 0.4
    scores = {name: truth * (5 - at) / 10 + rng.random(300) / 2 for at, name in enumerate(MODELS)}
    return sy.evaluate(truth, score=scores, by=np.arange(300) % 3, time=np.arange(300) // 50)


def test_a_plot_says_that_it_leaves_out_models(five_models):
    for kind in ("slices", "trend"):
        assert "best 4 of 5 models" in five_models.plot(kind).get_title()
    assert "(2 of 5 models)" in five_models.plot("roc", model=MODELS[3:]).get_title()
    assert "models" not in five_models.plot("roc").get_title()
    assert "Over time (best 4 of 5 models)" in five_models.to_html()


def test_a_plot_says_that_it_leaves_out_classes():
    truth = [f"c{at}" for at in range(14)] * 2
    title = sy.evaluate(truth, pred=truth[1:] + truth[:1]).plot("confusion").get_title()
    assert "10 most frequent of 14 confused pairs" in title
    report = sy.evaluate([0, 1, 0, 1], proba=[[0.5, 0.3, 0.2], [0.2, 0.7, 0.1]] * 2, labels=[0, 1, 2])
    assert "1 class with no rows has no curve" in report.plot("roc").get_title()


@pytest.mark.parametrize("is_binary", [True, False])
def test_in_chinese_a_plot_has_no_english_of_its_own(is_binary):
    rng, rows = np.random.default_rng(2), np.arange(300)
    output = rng.random(300)
    given = {"truth": rows % 2, "score": output, "fairness": rows % 3} if is_binary else {}
    report = sy.evaluate(**given or {"truth": output * 2, "pred": output}, by=rows % 3, time=rows // 50)
    for kind in kinds_of(report.result):
        ax = report.plot(kind, Figure().add_subplot(), lang="zh")
        legend = ax.get_legend().get_texts() if ax.get_legend() else []
        texts = read([ax.title, ax.xaxis.label, ax.yaxis.label, *ax.get_yticklabels(), *legend])
        assert not re.findall("[a-z]{2,}", " ".join(texts)), kind
