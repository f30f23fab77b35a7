"""Run the manual's examples, and rewrite the outputs and pictures that its pages show: `make refresh-docs`.

python docs/refresh.py [--check] [PAGE ...]

- A page's `python` and `sh` blocks run in order, in a folder that holds only the demo's `tumours.csv`. In an
  `sh` block, the lines that run are those that start with `steelyard` or `python examples/`. A line that must
  not exit with 0 says so in a comment, as in `# exits 1`.
- A `text` block right after an example is its output. If its last line is `…`, it shows only the start of the
  output: as many paragraphs as it has now.
- The picture `images/NAME.png` is the `NAME.png` that the page's examples write, or else a screenshot of
  their `NAME.html`. The first page that shows a picture makes it.
"""

import argparse
import io
import os
import re
import runpy
import shlex
import shutil
import sys
import textwrap
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import matplotlib.pyplot as plt
from PIL import Image

import steelyard as sy
from steelyard import cli

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^(```(python|sh)\n(.*?)^```\n)(?:\n```text\n(.*?)^```\n)?", re.M | re.S)
PICTURE = re.compile(r"!\[[^]]*]\(([^)]+\.png)\)")
CUT = "…"
WIDTH = 80
SCREEN = {"width": 1100, "height": 900}


def run_examples(text):
    """Run a page's examples in the current folder, and return the page with the outputs that they gave."""
    shutil.copy(sy.demo.path(), "tumours.csv")
    plt.switch_backend("agg")
    namespace = {"__name__": "__main__"}

    def run(match):
        example, language, code, shown = match.groups()
        with redirect_stdout(io.StringIO()) as printed, patch.dict(os.environ, COLUMNS=str(WIDTH)):
            if language == "python":
                exec(code, namespace)
            else:
                for line in code.replace("\\\n", " ").splitlines():
                    _run_line(line)
        if shown is None:
            return example
        return f"{example}\n```text\n{_as_shown(printed.getvalue(), shown)}\n```\n"

    try:
        return EXAMPLE.sub(run, text)
    finally:
        plt.close("all")


def _run_line(line):
    words = shlex.split(line, comments=True)
    if line.startswith("python examples/"):
        runpy.run_path(str(ROOT / words[1]), run_name="__main__")
    elif line.startswith("steelyard "):
        stated = re.search(r"# exits (\d)", line)
        try:
            with redirect_stderr(io.StringIO()) as errors:
                cli.main(words[1:])
        except SystemExit as ended:
            code = ended.code or 0
            if code != (int(stated[1]) if stated else 0):
                raise RuntimeError(f"This line exits with {code}: {line}\n{errors.getvalue()}") from None


def _as_shown(output, shown):
    # Long lines, such as a verdict's, are wrapped so that the reader need not scroll.
    lines = output.strip("\n").splitlines()
    output = "\n".join(textwrap.fill(line, WIDTH, break_on_hyphens=False) for line in lines)
    if shown.splitlines()[-1:] != [CUT]:
        return output
    paragraphs = output.split("\n\n")[: shown.count("\n\n") + 1]
    return "\n\n".join(paragraphs) + f"\n{CUT}"


def _screenshot(html, png):
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        page = browser.new_page(viewport=SCREEN, offline=True)
        page.goto(html.resolve().as_uri())
        page.screenshot(path=png)
        browser.close()


def _keep_picture(picture):
    made = Path(picture.name)
    if not made.exists():
        _screenshot(made.with_suffix(".html").resolve(strict=True), made)
    # A palette makes the file about a third of the size.
    Image.open(made).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(picture, optimize=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--check", action="store_true", help="write nothing, and fail on a stale output")
    parser.add_argument("pages", nargs="*", type=lambda name: Path(name).resolve(), default=PAGES)
    arguments = parser.parse_args()
    makers = {}
    for page in PAGES:
        for link in PICTURE.findall(page.read_text(encoding="utf-8")):
            makers.setdefault(page.parent / link, page)

    stale = []
    for page in arguments.pages:
        text = page.read_text(encoding="utf-8")
        if arguments.check and all(match[4] is None for match in EXAMPLE.finditer(text)):
            continue
        with TemporaryDirectory() as folder, chdir(folder):
            fresh = run_examples(text)
            if not arguments.check:
                page.write_text(fresh, encoding="utf-8")
                for picture in (picture for picture, maker in makers.items() if maker == page):
                    _keep_picture(picture)
            elif fresh != text:
                stale.append(page.name)
    if stale:
        sys.exit(f"The outputs in {', '.join(stale)} are stale. Run `make refresh-docs`.")


if __name__ == "__main__":
    main()
