"""The report in an untrusted notebook, whose sanitiser removes styles, scripts and SVG."""

import re
from html import escape
from html.parser import HTMLParser

import pytest

# What JupyterLab 4 allows (packages/apputils/src/sanitizer.ts), less the tags for media and for old HTML.
TAGS = """a abbr article aside b bdi bdo blockquote br button caption cite code col colgroup data dd del
details div dl dt em fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr i img input ins
kbd label legend li mark meter nav ol output p pre progress q s section small span strong sub summary sup
table tbody td tfoot th thead time tr u ul wbr"""
ATTRIBUTES = {"class", "dir", "hidden", "id", "lang", "title", "colspan", "rowspan", "scope", "open"}


class Sanitiser(HTMLParser):
    """Like JupyterLab's, it keeps the text inside a tag that it removes, but for a style or a script."""

    def __init__(self, html):
        super().__init__()
        self.kept = []
        self.feed(re.sub(r"<(style|script)>.*?</\1>", "", html, flags=re.S))

    def handle_starttag(self, tag, attributes):
        if tag in TAGS.split():
            kept = (f' {name}="{escape(value or "")}"' for name, value in attributes if name in ATTRIBUTES)
            self.kept.append(f"<{tag}{''.join(kept)}>")

    def handle_endtag(self, tag):
        if tag in TAGS.split():
            self.kept.append(f"</{tag}>")

    def handle_data(self, data):
        self.kept.append(escape(data))


@pytest.mark.parametrize("name", ["every section", "newsgroups"])
def test_a_sanitised_report_has_its_words_and_numbers_and_no_remains_of_plots(visit, awkward, name):
    report = awkward.report(name)
    cell = '<meta charset="utf-8">' + report._repr_html_()
    trusted = visit(cell, java_script_enabled=False).page
    page = visit('<meta charset="utf-8">' + "".join(Sanitiser(cell).kept)).page
    shown = page.locator("body").inner_text()
    assert all(line in shown for line in report.verdict.split("\n"))
    assert page.locator("td, th").all_text_contents() == trusted.locator("td, th").all_text_contents()
    for model in report.result.models.values():
        assert f"{model.metrics[report.result.primary]:.3f}" in shown
    plots = trusted.locator("figure").count()
    assert (trusted.locator("figure:visible").count(), trusted.locator(".sy-unstyled:visible").count()) == (
        plots,
        0,
    )
    assert ("Trust this notebook" in shown) == bool(plots)
    assert trusted.locator(".sy-legend").first.is_visible()
    assert page.locator(":is(figure, input, button, .sy-legend):visible").count() == 0
