"""Reports that a release saved. These files are never made again: they must open as they are."""

import json
from pathlib import Path

import pytest

import steelyard as sy

SAVED = sorted(Path(__file__).parent.glob("schema-*/*.json"))


def holds(whole, part):
    """Whether `whole` has all of `part`, since a later release may add keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_report_opens_whole(path):
    report = sy.Report.load(path)
    assert holds(report.to_dict(), json.loads(path.read_bytes()))
    assert report.plot().has_data()
    assert "<svg" in report.to_html()


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_order_of_keys_does_not_change_what_a_class_scored(path):
    saved = json.loads(path.read_bytes())
    before = sorted(str(sy.Report.from_dict(saved)).splitlines())
    for model in saved["models"].values():
        model["classes"] = dict(reversed(model["classes"].items()))
    assert sorted(str(sy.Report.from_dict(saved)).splitlines()) == before


def test_a_report_from_a_later_release_says_to_upgrade():
    with pytest.raises(sy.InputError, match="Upgrade"):
        sy.Report.from_dict(json.loads(SAVED[0].read_bytes()) | {"schema": 99})
