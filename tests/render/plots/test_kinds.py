"""What each plot draws, against scikit-learn or a count made here."""

import numpy as np
import pytest
from matplotlib.path import Path
from scipy.stats import binomtest
from sklearn import metrics

import steelyard as sy

pytestmark = pytest.mark.filterwarnings("error")


def line(ax, start):
    (found,) = (one for one in ax.lines if one.get_label().startswith(start))
    return found.get_xydata()


def points(ax):
    return [tuple(one.get_xydata()[0]) for one in ax.lines if len(one.get_xydata()) == 1]


def test_roc_overlays_the_models_with_chance_and_operating_points(binary, rows):
    truth, good, poor = rows
    ax = binary.plot("roc")
    for name, score in (("good", good), ("poor", poor)):
        x, y = line(ax, name).T
        assert np.trapezoid(y, x) == pytest.approx(metrics.roc_auc_score(truth, score))
        assert (np.mean(score[~truth] >= 0.5), np.mean(score[truth] >= 0.5)) in points(ax)
    assert line(ax, "Chance").tolist() == [[0, 0], [1, 1]]


def test_the_area_under_the_pr_steps_is_the_average_precision(binary, rows):
    truth, good, _ = rows
    ax = binary.plot("pr", model="good")
    recall, precision = ax.lines[0].get_path().vertices.T
    assert -np.trapezoid(precision, recall) == pytest.approx(metrics.average_precision_score(truth, good))
    assert line(ax, "Chance")[0, 1] == truth.mean()


def test_the_pr_band_is_wilsons_interval(rows):
    truth, good, _ = rows
    ax = sy.evaluate(truth, score=np.round(good, 1)).plot("pr")
    flagged = np.round(good, 1) >= 0.5
    low, high = binomtest(truth[flagged].sum(), flagged.sum()).proportion_ci(method="wilson")
    band, recall = Path(ax.patches[0].get_xy()), flagged[truth].mean() - 0.004
    inside = band.contains_points([(recall, y) for y in (low - 1e-3, low + 1e-3, high - 1e-3, high + 1e-3)])
    assert inside.tolist() == [False, True, True, False]


@pytest.mark.parametrize("kind", ["roc", "pr"])
def test_bands_widen_with_clusters_and_go_with_the_intervals(rows, kind):
    truth, good = np.repeat(rows[0], 10), np.repeat(rows[1], 10)

    def area(**options):
        x, y = sy.evaluate(truth, score=good, **options).plot(kind).patches[0].get_xy().T
        return abs(np.trapezoid(y, x))

    assert area(cluster=np.arange(4000) // 10) > 2.5 * area()
    assert not sy.evaluate(truth, score=good, interval="none").plot(kind).patches


def test_threshold_draws_the_metrics_of_each_cut(binary, rows):
    truth, good, _ = rows
    ax = binary.plot("threshold")
    assert ax.get_title().endswith("good")
    wanted = {"Precision": metrics.precision_score, "Recall": metrics.recall_score, "F1": metrics.f1_score}
    for name, metric in wanted.items():
        for cut, value in line(ax, name)[::15]:
            assert value == pytest.approx(metric(truth, good >= cut))


@pytest.mark.parametrize("count", [400, 50_000])
def test_scores_are_each_classs_histogram(count):
    rng = np.random.default_rng(1)
    score = rng.random(count)
    truth = rng.random(count) < score
    ax = sy.evaluate(truth, score=score).plot("scores")
    for name, part in (("Positive", score[truth]), ("Negative", score[~truth])):
        assert line(ax, name)[1:-1:2, 1] == pytest.approx(np.histogram(part, 25, (0, 1))[0] / len(part))


def test_ks_and_gains(binary, rows):
    truth, good, _ = rows
    fpr, tpr, _ = metrics.roc_curve(truth, good)
    assert np.ptp(line(binary.plot("ks"), "KS")[:, 1]) == pytest.approx(max(tpr - fpr))
    top = good >= 0.7
    assert [top.mean(), top[truth].mean()] in line(binary.plot("gains"), "good").tolist()


@pytest.mark.parametrize("prevalence", [None, 0.05])
@pytest.mark.parametrize("miss", [7.0, np.arange(400.0) % 11])
def test_cost_is_least_at_the_chosen_threshold_and_equals_the_reports(rows, miss, prevalence):
    truth, good, _ = rows
    report = sy.evaluate(truth, score=good, threshold=sy.Goal(cost_fp=2, cost_fn=miss), prevalence=prevalence)
    ax = report.plot("cost")
    assert points(ax)[0][1] == pytest.approx(report["cost"].value)
    assert line(ax, "model")[:, 1].min() == pytest.approx(report["cost"].value)


def test_calibration_and_net_benefit(binary, rows):
    truth, good, _ = rows
    sizes = [one.rows for one in binary.result.models["good"].reliability]
    means = np.average(line(binary.plot("calibration"), "good"), axis=0, weights=sizes)
    assert means == pytest.approx([good.mean(), truth.mean()])
    cut, benefit = line(binary.plot("net_benefit"), "good")[20]
    flagged = good >= cut
    assert benefit == pytest.approx(np.mean(flagged & truth) - np.mean(flagged & ~truth) * cut / (1 - cut))


def test_compare_and_slices_are_dots_with_intervals(binary, rows):
    truth, good, poor = rows
    gap = metrics.roc_auc_score(truth, poor) - metrics.roc_auc_score(truth, good)
    ax = binary.plot("compare")
    assert line(ax, "Real difference")[0, 0] == pytest.approx(gap)
    assert ax.lines[0].get_xdata()[0] < gap < ax.lines[0].get_xdata()[1] < 0
    wanted = [metrics.roc_auc_score(truth[at::3], good[at::3]) for at in range(3)]
    assert line(binary.plot("slices"), "good")[:, 0] == pytest.approx(wanted)


def test_many_slices_show_the_weak_one_first():
    rng = np.random.default_rng(2)
    truth, store = rng.random(8000) < 0.5, rng.integers(0, 40, 8000)
    report = sy.evaluate(
        truth, pred=truth ^ (rng.random(8000) < 0.1 + 0.4 * (store == 31)), by=store.astype(str)
    )
    ax = report.plot("slices")
    assert ax.get_yticklabels()[0].get_text() == "31"
    assert line(ax, "Weak slice")[0, 1] == 0
    assert "16 of 40" in ax.get_title()


def test_confusion_writes_counts_and_colours_by_row_share():
    ax = sy.evaluate(list("aaaabb"), pred=list("aaabbb"), labels={"b": "B", "a": "A"}).plot()
    assert [text.get_text() for text in ax.get_yticklabels()] == ["B", "A"]
    assert [text.get_text().split()[0] for text in ax.texts] == ["2", "0", "1", "3"]
    assert ax.images[0].get_array().tolist() == [[1, 0], [0.25, 0.75]]


def test_many_classes_show_the_most_confused_pairs():
    truth = [f"c{at}" for at in range(300)] + ["c7"] * 5 + ["c9"] * 2
    ax = sy.evaluate(truth, pred=truth[:300] + ["c8"] * 5 + ["c1"] * 2).plot("confusion")
    assert [text.get_text() for text in ax.get_yticklabels()] == ["c7 → c8", "c9 → c1"]
    assert [bar.get_width() for bar in ax.patches] == [5, 2]


def test_multiclass_roc_is_each_class_against_the_rest():
    rng = np.random.default_rng(3)
    truth, proba = rng.integers(0, 3, 150), rng.dirichlet([1, 1, 1], 150)
    x, y = line(sy.evaluate(truth, proba=proba, labels={0: "a", 1: "b", 2: "c"}).plot("roc"), "c").T
    assert np.trapezoid(y, x) == pytest.approx(metrics.roc_auc_score(truth == 2, proba[:, 2]))


def test_few_rows_are_points_and_many_a_density():
    truth, guess = np.random.default_rng(4).normal(size=(2, 5000))
    few, many = sy.evaluate(truth[:50], pred=guess[:50]), sy.evaluate(truth, pred=guess)
    for kind, up in (("predicted", truth), ("residuals", truth - guess)):
        drawn = few.plot(kind).collections[0].get_offsets().tolist()
        assert sorted(drawn) == sorted(np.column_stack([guess, up])[:50].tolist())
        image = many.plot(kind).images[0]
        cells, extent = image.get_array().filled(0), np.reshape(image.get_extent(), (2, 2))
        assert (cells == np.histogram2d(guess, up, cells.T.shape, extent)[0].T).all()


def test_residual_histograms_share_their_bins():
    truth, guess = np.random.default_rng(5).normal(size=(2, 500))
    models = {"near": truth + guess / 5, "far": truth + guess}
    ax = sy.evaluate(truth, pred=models).plot("residual_histogram")
    for name, predicted in models.items():
        edges = line(ax, "far")[::2, 0]
        assert (line(ax, name)[1:-1:2, 1] == np.histogram(truth - predicted, edges)[0]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "residuals"}, "needs a regression. This report has 'roc', 'confusion'"),
        ({"kind": "pie"}, "no 'pie' plot.*'slices'"),
        ({"model": "best"}, "'poor', 'good'"),
        ({"kind": "confusion", "model": ["good", "poor"]}, "shows one model"),
        ({"ax": np.zeros(2)}, "one Matplotlib Axes"),
    ],
)
def test_what_cannot_be_drawn_names_what_can(binary, arguments, message):
    with pytest.raises(sy.InputError, match=message):
        binary.plot(**arguments)


@pytest.mark.parametrize(
    "options",
    [
        {"truth": [1], "score": [0.7]},
        {"truth": [0, 0, 0], "score": {"a": [0.2, 0.6, 0.9], "b": [0, 0, 0]}, "by": ["x", "y", "y"]},
        {"truth": [0, 1, 1], "score": [9, 9, 9]},
        {"truth": [0, 1, 1], "score": [-1e300, 0, 1e300], "threshold": 2e300},
        {"truth": [0, 0, 1], "proba": [[0.5, 0.3, 0.2]] * 3, "labels": [0, 1, 2]},
        {"truth": list("abcdefghijklmn"), "pred": list("abcdefghijklmn")},
        {"truth": [0.1] * 3000, "pred": [0.2] * 3000},
        {"truth": [0, 1.5, 2], "pred": {"a": [1, 1, 1], "b": [1, 2, 3]}, "metrics": ["mape"]},
    ],
)
def test_degenerate_reports_reopen_and_draw_without_a_warning(options):
    from matplotlib.figure import Figure

    from steelyard.render.plots import kinds_of

    report = sy.Report.from_dict(sy.evaluate(**options).to_dict())
    for kind in kinds_of(report.result):
        ax = report.plot(kind, Figure().add_subplot())
        assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all()
    assert "</table>" in report.to_html()


@pytest.mark.parametrize("kind", ["threshold", "scores"])
@pytest.mark.parametrize("threshold", [0.99996, sy.Goal(maximize="f1")])
def test_the_threshold_in_a_legend_flags_the_reports_rows(kind, threshold):
    score = np.array([0.2, 0.99991, 0.99997, 0.99999])
    legend = sy.evaluate([0, 0, 1, 1], score=score, threshold=threshold).plot(kind).get_legend()
    shown = float(legend.get_texts()[-1].get_text().removeprefix("Threshold "))
    assert list(score >= shown) == [0, 0, 1, 1]
