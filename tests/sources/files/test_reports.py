"""From a saved file to the numbers in its report."""

import pytest

import steelyard as sy

CHINESE = "真实,预测\n猫,猫\n狗,猫"


@pytest.mark.parametrize(
    ("content", "options", "metric", "value"),
    [
        ("y,p,q\n1,1.0,TRUE\n0,0.0,FALSE", {"pred": "p"}, "accuracy", 1),
        ("y,p,q\n1,1.0,TRUE\n0,0.0,FALSE", {"pred": "q"}, "accuracy", 1),
        ("y,p\nNA,NA\nNone,EU\nEU,EU", {"pred": "p"}, "accuracy", 2 / 3),
        ("y,p\n01,1\n1,1\n001,001", {"pred": "p"}, "accuracy", 2 / 3),
        ("y,p\n" + "1,1\n" * 4999 + "1,3.5", {"pred": "p", "task": "regression"}, "mae", 1 / 2000),
        (CHINESE.encode("gbk"), {"truth": "真实", "pred": "预测"}, "accuracy", 1 / 2),
        (CHINESE.encode("utf-8-sig"), {"truth": "真实", "pred": "预测"}, "accuracy", 1 / 2),
        ("y;p\n1,5;2,0\n3,0;2,0", {"pred": "p"}, "mae", 3 / 4),
        ("y,p\n1,80%\n0,0.1", {"score": "p"}, "brier", 1 / 40),
        ("y\tp\n1\t1\n0\t1", {"pred": "p"}, "accuracy", 1 / 2),
    ],
    ids=lambda value: str(value)[:24],
)
def test_the_right_value(save, content, options, metric, value):
    report = sy.evaluate(**{"truth": "y"} | options, data=save(content, "t.txt"))
    assert report[metric].value == pytest.approx(value, rel=1e-12)


def test_missing_cells_are_counted_and_located(save):
    data = save("y,p,note\n1,0.9,\n1,NA,\n0,?,\n0,,x\n0,0.2,")
    with pytest.raises(sy.InputError, match=r'(?s)3 missing values.*line 3 of t\.csv.*`missing="drop"`'):
        sy.evaluate("y", score="p", data=data)
    assert sy.evaluate("y", score="p", data=data, missing="drop").to_dict()["rows"] == 2


@pytest.mark.parametrize("marker", ["NA", "NaN", "NULL", "?", "None"])
@pytest.mark.parametrize("model", [{"pred": "p"}, {"score": "s", "positive": "yes"}])
def test_a_marker_is_no_third_class(save, marker, model):
    data = save("y,p,s\nyes,yes,.9\nno,yes,.6\nno,no,.1\n" + f"{marker},yes,.5")
    with pytest.raises(sy.InputError, match=r'line 5 .*`task="multiclass"`.*`missing="drop"`'):
        sy.evaluate("y", data=data, **model)
    assert sy.evaluate("y", data=data, missing="drop", **model).to_dict()["rows"] == 3
    assert sy.evaluate("y", pred="p", data=data, task="multiclass").to_dict()["rows"] == 4


@pytest.mark.parametrize("others", [["EU"], ["EU", "AS"], ["EU", "AS", "AF"]])
def test_a_marker_that_is_both_true_and_predicted_is_a_class(save, others):
    data = save("y,p\nNA,NA\nNone,EU\n" + "".join(f"{label},{label}\n" for label in others))
    assert sy.evaluate("y", pred="p", data=data, missing="drop").result.labels == sorted(
        ["NA", "None", *others]
    )


def test_letters_of_both_cases_are_classes_only_when_listed(save):
    data = save("y,p\na,a\nA,a\nA,A\nb,b")
    with pytest.raises(sy.InputError, match="differ only in case"):
        sy.evaluate("y", pred="p", data=data)
    assert sy.evaluate("y", pred="p", data=data, labels=[*"aAb"])["accuracy"].value == 3 / 4


def test_joined_rows_are_written_out_with_their_ids(save, tmp_path):
    data = [save("id,y\nu1,1\nu2,0\nu3,0", "truth.csv"), save("id,p\nu3,0.7\nu1,0.9\nu2,NA", "scores.csv")]
    sy.evaluate("y", score="p", data=data, on="id", missing="drop", rows_out="rows.csv")
    assert (tmp_path / "rows.csv").read_text("utf-8-sig").split() == [
        "id,actual,predicted,score,outcome",
        "u3,0,1,0.7,FP",
        "u1,1,1,0.9,TP",
    ]
