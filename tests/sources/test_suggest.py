import pytest

from steelyard.sources.files import FileOptions
from steelyard.sources.suggest import ColumnSketch, suggest


@pytest.mark.parametrize(
    ("content", "arguments", "choices"),
    [
        ("id,churn,tree,forest\n0,1,.9,.8\n1,0,.2,.4", "--truth churn --score tree --score forest", []),
        ("score,region,label\n2.5,n,spam\n-1.5,s,ham", "--truth label --score score", ["spam", "ham"]),
        ("预测,真实\n猫,猫\n猫,狗\n狗,鸟", "--truth 真实 --pred 预测", []),
        ("y,p_dog,p_cat\ncat,.2,.8\ndog,.6,.4", "--truth y --proba p_cat,p_dog", []),
        ("forecast,sales\n1.5,2.5\n7.5,6.1", "--truth sales --pred forecast", []),
        (
            "actual,predicted\n10,12.5\n20,18.5\n31,30.5",
            "--truth actual --pred predicted --task regression",
            [],
        ),
        ("name,city\na,x\nb,y", "", []),
    ],
)
def test_the_suggested_command(save, content, arguments, choices):
    suggestion = suggest([save(content)], FileOptions())
    assert (" ".join(suggestion.arguments), suggestion.positive_choices) == (arguments, choices)


@pytest.mark.parametrize(("name", "raw"), [("satisfaction", True), ("risk_score", False)])
def test_a_raw_table_is_pointed_to_baseline(save, command, name, raw):
    shown = command("report", save(f"left,{name}\n1,.2\n0,.9")).out
    assert ("steelyard baseline t.csv --truth COLUMN\n" in shown) == raw


def test_columns_are_described(save):
    assert suggest([save("user_id,y,p,cost\n7,,.5,2.5\n8,no,.25,3")], FileOptions()).columns == [
        ColumnSketch("user_id", "id", 7),
        ColumnSketch("y", "labels", "no"),
        ColumnSketch("p", "probability", 0.5),
        ColumnSketch("cost", "number", 2.5),
    ]
