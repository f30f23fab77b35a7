"""Long names, many classes and large numbers stay readable on a phone, on a desktop and on paper."""

import pytest

# The width of A4 inside the page's margins, in CSS pixels.
A4 = 688
UNFOLD = """() => {
    for (const folded of document.querySelectorAll("details")) folded.open = true;
    for (const button of document.querySelectorAll(".sy-more")) button.click();
}"""


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_no_text_is_cut_off_or_overlaps(visit, awkward, awkward_name, text_faults, lang):
    page, errors, requests = visit(awkward.html(awkward_name, lang))
    page.evaluate(UNFOLD)
    for media, width in [("screen", 1280), ("screen", 768), ("screen", 375), ("print", A4)]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(text_faults) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert (errors, requests) == ([], [])


def test_the_check_finds_text_that_is_cut_off_or_overlaps(visit, awkward, text_faults):
    page = visit(awkward.html("newsgroups"), width=375).page
    page.add_style_tag(content=".sy-facts { translate: 0 -26px; }")
    page.evaluate("document.querySelector('.sy-sideways').remove()")
    assert {fault.partition(":")[0] for fault in page.evaluate(text_faults)} == {"cut off", "overlapping"}


@pytest.mark.parametrize("name", ["8 long names", "newsgroups", "newsgroups in millions"])
def test_the_whole_matrix_is_on_paper(visit, awkward, printed, name):
    lines = printed(visit(awkward.html(name, "zh")).page.pdf(format="A4"))
    (model,) = awkward.report(name).result.models.values()
    for counts in model.confusion.counts:
        assert any(line.endswith(" ".join(f"{count:,}" for count in counts)) for line in lines)


def test_on_a_phone_a_pair_and_its_count_are_on_screen_together(visit, awkward):
    row = visit(awkward.html("30 long names", "zh"), width=375).page.locator(".sy-of-pairs tbody tr").first
    report = awkward.report("30 long names")
    matrix = report.result.models[row.page.locator(".sy-board span").first.inner_text()].confusion
    count, truth, said = max(
        (count, -truth, -said) for truth, said, count in matrix.entries() if truth != said
    )
    assert row.locator("th, td").all_inner_texts()[:3] == [
        matrix.labels[-truth],
        matrix.labels[-said],
        str(count),
    ]
    box = row.bounding_box()
    assert box["x"] + box["width"] <= 375
    assert box["height"] < 200


def test_the_slider_is_near_the_top(visit, awkward):
    page = visit(awkward.html("five models"), width=1280).page
    assert page.locator(".sy-slider").bounding_box()["y"] < 1000


def test_the_contents_are_on_the_first_screen_however_many_checks_there_are(visit, awkward):
    page = visit(awkward.html("a champion and costs"), width=1280).page
    assert page.locator("nav").bounding_box()["y"] < 600


def test_long_details_are_folded_on_screen_and_open_on_paper(visit, awkward, printed):
    page = visit(awkward.html("every section")).page
    details = page.locator(".sy-details p")
    assert not details.is_visible()
    assert " ".join(details.text_content().split()[:6]) in " ".join(printed(page.pdf(format="A4")))
    assert visit(awkward.html("newsgroups")).page.locator("p.sy-details").is_visible()


def test_every_sheet_of_a_long_table_has_its_headings(visit, awkward, printed):
    """Each of the two models has such a table, and they do not both fit on a sheet."""
    lines = printed(visit(awkward.html("30 long names")).page.pdf(format="A4"))
    assert lines.count("Class Precision Recall F1 Rows") > 2


@pytest.mark.parametrize("width", [768, 1280])
def test_two_models_plots_of_a_kind_stand_level(visit, awkward, width):
    page = visit(awkward.html("an outlier"), width=width).page
    for kind in ("predicted", "residuals"):
        left, right = (plot.bounding_box() for plot in page.locator(f"[data-kind={kind}] > svg").all())
        assert left["y"] == right["y"]


@pytest.mark.parametrize(
    ("name", "lang", "texts"),
    [
        ("30 long names", "zh", ".sy-of-pairs :is(th, .sy-text)"),
        ("every section", "en", ".sy-of-metrics thead th"),
    ],
)
def test_names_do_not_wrap_beside_room_to_spare(visit, awkward, name, lang, texts):
    lines = """all => all.map(one => {
        const range = document.createRange();
        range.selectNodeContents(one);
        return Math.floor(range.getBoundingClientRect().height / 14);
    })"""
    page = visit(awkward.html(name, lang), width=1280).page
    assert set(page.locator(f"{texts}:visible").evaluate_all(lines)) == {1}


def test_the_theme_follows_the_reader_or_the_notebook_and_print_is_light(visit, awkward):
    def is_dark(page):
        colours = page.locator(".steelyard").evaluate(
            "one => ['backgroundColor', 'color'].map(name => getComputedStyle(one)[name].match(/\\d+/)[0])"
        )
        paper, ink = map(int, colours)
        assert abs(paper - ink) > 180
        return paper < ink

    page = visit(awkward.html("8 long names"), color_scheme="dark").page
    assert is_dark(page)
    page.emulate_media(media="print")
    assert not is_dark(page)
    cell = awkward.report("8 long names")._repr_html_()
    page = visit(f'<body data-jp-theme-light="true">{cell}', color_scheme="dark").page
    assert not is_dark(page)
    page.evaluate("document.body.dataset.jpThemeLight = 'false'")
    page.emulate_media(color_scheme="light")
    assert is_dark(page)
    page.emulate_media(media="print")
    assert not is_dark(page)
