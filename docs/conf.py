"""Sphinx builds the manual as a site, from the same Markdown that a code host shows: `make docs`.

The site's root is the repository's, so relative links need no change. The README is its front page, and the
README's tables of pages are its navigation.
"""

import inspect
import re
import shutil
from itertools import groupby

import typer
from sphinx.util.docutils import SphinxDirective

import steelyard
from steelyard import cli

project, release = "steelyard", steelyard.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["*.md", "docs/*.md"]
exclude_patterns = [".*", "build"]

myst_heading_anchors = 4
smartquotes = False  # They would turn the two hyphens of a flag into a dash.
default_role = "literal"
autodoc_typehints = "none"  # The docstrings give the types, in words.
autodoc_member_order = "bysource"
napoleon_use_ivar = True
napoleon_use_param = napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"steelyard {release}"
html_static_path = html_css_files = ["site.css"]
html_show_copyright = html_copy_source = False


class Commands(SphinxDirective):
    """The directive `commands`: a section for each command, made from its own help."""

    def run(self):
        lines = []
        for name, command in typer.main.get_command(cli.app).commands.items():
            lines += [f"## steelyard {name}", "", inspect.cleandoc(command.help), ""]
            for panel, parameters in _by_panel(command.params):
                lines += [f"| {panel} | |", "|---|---|", *map(_help_row, parameters), ""]
        return self.parse_text_to_nodes("\n".join(lines), allow_section_headings=True)


def _by_panel(parameters):
    def panel(parameter):
        return parameter.rich_help_panel or f"{parameter.param_type_name.title()}s"

    order = list(map(panel, parameters))
    return groupby(sorted(parameters, key=lambda parameter: order.index(panel(parameter))), panel)


def _help_row(parameter):
    flags = [flag for flag in parameter.opts + parameter.secondary_opts if flag.startswith("-")]
    usage = f"{', '.join(flags)} {parameter.metavar or ('' if flags else parameter.name.upper())}".strip()
    cells = [f"`{usage}`", (parameter.help or "").replace("*", r"\*")]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def add_navigation(app, page, source):
    """Each heading under the README's "Manual" becomes a group in the sidebar, of the pages that it links."""
    if page == "README.zh":  # The front page links to it, so it needs no place in the sidebar.
        source[0] = "---\norphan: true\n---\n" + source[0]
    if page != root_doc:
        return
    manual = source[0].partition("\n## Manual\n")[2].partition("\n## ")[0]
    for group in manual.split("\n### ")[1:]:
        pages = "\n".join(re.findall(r"]\(([\w./-]+)\.md\)", group))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {group.splitlines()[0]}\n\n{pages}\n```\n"


def add_index(app, error):
    if error is None:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app):
    app.add_directive("commands", Commands)
    app.connect("source-read", add_navigation)
    app.connect("build-finished", add_index)
