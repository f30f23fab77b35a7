"""One command on a realistic file names its three faults at once, and nothing else."""

import re
import runpy
from pathlib import Path

import pytest

from steelyard.render.findings import finding_name

ROOT = Path(__file__).parents[2]
MAKER = ROOT / "examples" / "make_credit.py"
PAGE = (ROOT / "docs" / "credit-example.md").read_text(encoding="utf-8")
SCREEN_LINES, SCREEN_COLUMNS = 24, 80
CODES = ["performance-drop", "weak-spot", "group-gap"]
# The words for each fault, without spaces, since a line may break anywhere.
DECAY_AND_POCKET = {
    "en": ["worsesince2025-10", r"“channel=brokerandincome>5[0-5],\d00”"],
    "zh": ["自2025-10起变差", r"“channel=broker且income>5[0-5],\d00”"],
}
FIRST_TABLE = {"en": "Metrics", "zh": "指标"}


@pytest.fixture(scope="module", params=range(4))
def credit(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("credit") / "credit.csv"
    runpy.run_path(str(MAKER))["make_credit"](request.param).write_csv(path)
    return path


@pytest.mark.parametrize("lang", DECAY_AND_POCKET)
def test_the_first_screen_names_the_decay_the_pocket_and_the_gap_alone(credit, lang, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(SCREEN_COLUMNS))
    flags = (
        re.search(r"^steelyard report credit.csv (.*?)\n```", PAGE, re.M | re.S)[1].replace("\\", "").split()
    )
    lines = command("report", credit, *flags, "--lang", lang).out.splitlines()
    opening = lines[: lines.index(FIRST_TABLE[lang])]
    assert len(opening) <= SCREEN_LINES
    _, verdict, findings = ("".join(part.split()) for part in "\n".join(opening).split("\n\n"))
    assert [fault for fault in DECAY_AND_POCKET[lang] if not re.search(fault, verdict)] == []
    assert "“area=rural”" in findings  # The verdict's four lines have no room for the gap.
    assert re.findall(r"\[([^]]+)]", findings) == [finding_name(code, lang) for code in CODES]
    assert any(line.startswith("date ") for line in lines)  # The table of months has its column's name.
