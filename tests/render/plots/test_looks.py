"""The user's style, the user's text, and fonts."""

import io
import warnings
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import font_manager, pyplot
from matplotlib.figure import Figure

import steelyard as sy
from steelyard.render.plots import kinds_of

pytestmark = pytest.mark.filterwarnings("error")
FONTS = font_manager.fontManager.ttflist


def has_chinese(file):
    return "LastResort" not in file and font_manager.get_font(file).get_char_index(ord("猫"))


@pytest.fixture
def _chinese_font():
    if not any(has_chinese(font.fname) for font in FONTS):
        pytest.skip("no Chinese font: install fonts-noto-cjk")


@pytest.fixture
def _chinese_fonts_unlisted(monkeypatch):
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [f for f in FONTS if not has_chinese(f.fname)])


def cats():
    return sy.evaluate(["猫", "波斯长毛猫", "猫"], pred=["猫", "猫", "猫"], lang="zh")


def svg_texts(ax):
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.BytesIO(), format="svg")
    return [node.text or "" for node in ElementTree.fromstring(svg.getvalue()).findall(".//{*}text")]


def test_plots_and_pages_change_no_global_state(binary):
    before, filters, fonts = dict(mpl.rcParams), list(warnings.filters), len(FONTS)
    for kind in kinds_of(binary.result):
        ax = Figure().add_subplot()
        assert binary.plot(kind, ax) is ax
    binary.to_html(lang="zh")
    assert (dict(mpl.rcParams), warnings.filters, len(FONTS)) == (before, filters, fonts)
    assert not pyplot.get_fignums()


def test_colours_are_safe_unless_the_user_chose_some(binary):
    def colours(ax):
        return [line.get_color() for line in ax.lines if "AUC" in line.get_label()]

    assert colours(binary.plot("roc")) == ["#0072b2", "#d55e00"]
    assert colours(binary.plot("roc", model="good")) == ["#d55e00"]
    with mpl.rc_context({"axes.prop_cycle": mpl.cycler(color=["#111111", "#222222"]), "image.cmap": "Greys"}):
        assert colours(binary.plot("roc")) == ["#111111", "#222222"]
        assert binary.plot("confusion").images[0].get_cmap().name == "Greys"


def test_a_second_plot_on_the_same_axes_keeps_the_firsts_legend(rows):
    truth, good, poor = rows
    ax = sy.evaluate(truth, score={"_first": good}).plot("net_benefit")
    ax.plot([0, 1], [0, 0], label="mine")
    sy.evaluate(truth, score={"second": poor}).plot("net_benefit", ax)
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert sorted(names) == ["Flag all", "Flag none", "_first", "mine", "second"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [("$x$", "$x$"), ("_$\\oops$", "_$\\oops$"), ("<script>", "<script>"), ("\x1b[1m\0", r"\x1b[1m\x00")],
)
def test_users_text_stays_text(text, shown):
    truth = [text, "b", text, "b"]
    report = sy.evaluate(
        truth, score={text: [0.9, 0.2, 0.6, 0.4], "m": [0.1, 0.2, 0.6, 0.4]}, positive=text, by={text: truth}
    )
    wanted = {"roc": 1, "confusion": 3, "scores": 2, "compare": 1, "slices": 3}
    for kind, times in wanted.items():
        assert sum(shown in drawn for drawn in svg_texts(report.plot(kind))) == times


@pytest.mark.usefixtures("_chinese_font")
def test_chinese_is_drawn_with_a_font_of_the_system(binary):
    # Matplotlib warns of each character that it cannot draw.
    assert "波斯长毛猫" in svg_texts(cats().plot())
    for kind in ("roc", "slices"):
        binary.plot(kind, lang="zh").figure.canvas.draw()


@pytest.mark.usefixtures("_chinese_font", "_chinese_fonts_unlisted")
def test_a_font_installed_since_matplotlib_made_its_list_is_found():
    ax = cats().plot()
    ax.figure.canvas.draw()
    assert has_chinese(font_manager.findfont(ax.title.get_fontfamily()[-1]))


@pytest.mark.usefixtures("_chinese_fonts_unlisted")
def test_a_chinese_font_without_latin_letters_draws_only_the_chinese(binary, monkeypatch):
    files = [file for file in font_manager.findSystemFonts() if "DroidSansFallbackFull" in file]
    if not files:
        pytest.skip("install fonts-droid-fallback")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: files)
    ax = binary.plot("roc", lang="zh")
    ax.figure.canvas.draw()  # Matplotlib warns of each character that it cannot draw.
    assert "ROC" in ax.get_title()
    assert ax.title.get_fontfamily() == ["sans-serif", "Droid Sans Fallback"]


@pytest.mark.usefixtures("_chinese_fonts_unlisted")
def test_with_no_font_one_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    assert "波斯长毛猫</th>" in cats().to_html()
    with pytest.warns(UserWarning, match="fonts-noto-cjk") as caught:
        cats().plot().figure.canvas.draw()
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("outlier", [0, 5000])
def test_an_outliers_band_runs_past_the_axes_of_a_trend_and_the_title_says_so(outlier):
    truth, noise = np.random.default_rng(0).normal(size=(2, 3000))
    noise[0] += outlier
    report = sy.evaluate(truth, pred=truth + noise, time=np.datetime64("2025-01-01") + np.arange(3000) // 10)
    ax = report.plot("trend", Figure().add_subplot())
    errors = [period.models["model"].metrics["rmse"] for period in report.result.periods.values()]
    top = ax.get_ylim()[1]
    assert max(error.value for error in errors) < top < 2.1 * max(error.value for error in errors)
    assert ("runs past" in ax.get_title()) == (max(error.high for error in errors) > top) == bool(outlier)
