"""Models share the scales of a regression's plots, and outliers leave the rest readable."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import steelyard as sy

pytestmark = pytest.mark.filterwarnings("error")


def drawn(report, kind, **options):
    return report.plot(kind, Figure().add_subplot(), **options)


@pytest.mark.parametrize("rows", [300, 3000])
@pytest.mark.parametrize("kind", ["predicted", "residuals"])
def test_models_share_limits_that_hold_every_row(kind, rows):
    truth, noise = np.random.default_rng(0).normal(size=(2, rows))
    report = sy.evaluate(truth, pred={"near": truth + noise / 10, "far": truth + noise})
    near, far = (drawn(report, kind, model=name) for name in ("near", "far"))
    assert near.axis() == far.axis()
    points = np.column_stack([truth + noise, truth if kind == "predicted" else -noise])
    assert all(near.viewLim.contains(*point) for point in points)
    assert "beyond" not in far.get_title()


def test_a_wild_row_is_left_beyond_the_axes_and_counted():
    truth, noise = np.random.default_rng(1).normal(size=(2, 300))
    ax = drawn(sy.evaluate(np.append(truth, 500), pred=np.append(truth + noise, 0)), "residuals")
    assert ax.get_ylim()[0] < -noise.max() < -noise.min() < ax.get_ylim()[1] < 5
    assert "1 row lies beyond the axes" in ax.get_title()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("in_batches", [False, True])
def test_outliers_leave_the_histogram_its_shape_and_are_counted(in_batches, weighted):
    rng = np.random.default_rng(2)
    # Whole residuals lie on the bins' edges.
    residuals = np.append(rng.normal(0, 20, 3000).round(), [-4000, 9_000_000])
    pred, frequency = (
        rng.integers(0, 99, 3002) + 0.5,
        rng.integers(1, 4, 3002) if weighted else np.ones(3002, int),
    )
    parts = [slice(0, 1000), slice(1000, None)] if in_batches else [slice(None)]
    given = [{"truth": (pred + residuals)[at], "pred": pred[at], "frequency": frequency[at]} for at in parts]
    if in_batches:
        report = (sy.summarize(**given[0]) + sy.summarize(**given[1])).report()
    else:
        report = sy.evaluate(**given[0])
    ax = drawn(sy.Report.from_dict(report.to_dict()), "residual_histogram")
    edges, heights = ax.lines[0].get_xdata()[::2], ax.lines[0].get_ydata()[1:-1:2]
    assert np.count_nonzero(heights) > 15
    assert (
        heights.tolist()
        == np.histogram(residuals, np.append(edges, np.inf), weights=frequency)[0][:-1].tolist()
    )
    assert heights.sum() == frequency[:-2].sum()
    title = " ".join(ax.get_title().split())
    assert f"{frequency[-2:].sum()} residuals beyond" in title
    assert "out to 9,000,000" in title


@pytest.fixture(scope="module")
def wild():
    truth, noise = np.random.default_rng(3).normal(size=(2, 3000))
    return sy.evaluate(truth, pred={"wild": np.append(500, (truth + noise)[1:]), "tame": truth + noise})


@pytest.mark.parametrize("kind", ["predicted", "residuals"])
def test_a_density_that_an_outlier_makes_coarse_says_so(wild, kind):
    titles = [" ".join(drawn(wild, kind, model=name).get_title().split()) for name in ("wild", "tame")]
    assert ["wider than it is" in title for title in titles] == [True, False]


def test_a_stored_report_without_the_finer_bins_draws_every_row(wild):
    stored = wild.to_dict()
    del stored["models"]["wild"]["curves"]["near_zero"]
    ax = drawn(sy.Report.from_dict(stored), "residual_histogram", model="wild")
    assert ax.lines[0].get_ydata()[1:-1:2].sum() == 3000


def test_finer_bins_that_are_cut_short_are_refused(wild):
    stored = wild.to_dict()
    stored["models"]["wild"]["curves"]["near_zero"]["counts"].pop()
    with pytest.raises(sy.InputError):
        sy.Report.from_dict(stored)
