import json

import pytest

import steelyard as sy

ROWS = [
    {"doc": {"subject": "law", "gold": 1}, "out": {"best": {"p": 0.9}, "all": [0.1, 0.9]}},
    {"doc": {"subject": "law", "gold": 0}, "out": {"best": {"p": 0.6}, "all": [0.4, 0.6]}},
    {"doc": {"subject": "art", "gold": 1}, "out": {"best": {"p": 0.4}, "all": [0.6, 0.4]}},
    {"doc": {"gold": 0}, "out": {"best": {"p": 0.1}, "all": [0.9, 0.1]}},
]


@pytest.fixture
def written(tmp_path):
    def write(rows, name="samples.jsonl"):
        text = "\n".join(map(json.dumps, rows)) if name.endswith("l") else json.dumps(rows)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["samples.jsonl", "samples.json"])
@pytest.mark.parametrize("output", [{"score": "out.best.p"}, {"proba": ["out.all"]}])
def test_dotted_names_reach_into_objects(written, name, output):
    report = sy.evaluate("doc.gold", by="doc.subject", data=written(ROWS, name), **output)
    assert report["roc_auc"].value == 0.75
    sizes = {value: part.rows for value, part in report.result.slices["doc.subject"].items()}
    assert sorted(sizes.values()) == [1, 1, 2]
    assert sizes["law"] == 2


def test_a_key_with_a_dot_wins(written):
    rows = [row | {"doc.gold": 1 - row["doc"]["gold"]} for row in ROWS]
    assert sy.evaluate("doc.gold", score="out.best.p", data=written(rows))["roc_auc"].value == 0.25


def test_a_row_without_the_object_has_a_missing_value(written):
    with pytest.raises(sy.InputError, match="1 missing value, at line 5"):
        sy.evaluate(
            "doc.gold", score="out.best.p", data=written([*ROWS, {"doc": {"gold": 1}, "out": "failed"}])
        )


@pytest.mark.parametrize(
    "columns", [{"truth": "doc", "score": "out.best.p"}, {"truth": "doc.gold", "score": "doc"}]
)
def test_naming_an_object_lists_its_keys(written, columns):
    with pytest.raises(sy.InputError, match=r"Name one of them: 'doc.subject', 'doc.gold'"):
        sy.evaluate(**columns, data=written(ROWS))


def test_the_command_lists_the_nested_columns(written, command):
    assert "out.best.p" in command("report", str(written(ROWS))).out
