"""What a cell means: labels, numbers and missing values."""

import pytest

from steelyard.errors import InputError


def typed(columns):
    return [[(type(cell), cell) for cell in column] for column in columns]


@pytest.mark.parametrize(
    ("content", "y", "p"),
    [
        ("y,p\n1,1.0\n0,0.0", [1, 0], [1, 0]),
        ("y,p\n 1,TRUE\n0 ,false", [1, 0], [1, 0]),
        ("y,p\nTrue,TRUE\nFalse,true", [True, False], [True, True]),
        ("y,p\n1.000000e+00,1\n0.000000e+00,-1", [1, 0], [1, -1]),
        ("y,p\n１,1\n0,0", [1, 0], [1, 0]),
        ("y,p\nNA,NA\nNone,EU\nEU,EU", ["NA", "None", "EU"], ["NA", "EU", "EU"]),
        ("y,p\nNone,a\nb,c\nNA,NULL", ["None", "b", None], ["a", "c", None]),
        ("y,p\nNA,None\nNone,None", ["NA", "None"], ["None", "None"]),
        ("y,p\n01,1\n1,1.0\n001,001", ["01", "1", "001"], ["1", "1", "001"]),
        (f"y,p\n{2**53},{2**53 + 1}\n{2**70},1", [2**53, 2**70], [2**53 + 1, 1]),
        ("y,p\nYes,Yes\nyes ,No\nNo,\u00a0No", ["Yes", "Yes", "No"], ["Yes", "No", "No"]),
        ("y,p\na,a\nA,b\nc,c", ["a", "A", "c"], ["a", "b", "c"]),
        ("y,p\nA,a\nB,c\nC,c", ["A", "B", "c"], ["A", "c", "c"]),
        ("y,p\na,a\nA,A", ["a", "A"], ["a", "A"]),
        ("y,p\n1,2\n2,other\nother,1", [*"12", "other"], ["2", "other", "1"]),
        ("y,p\n1,NA\n?,0\n,1", [1, None, None], [None, 0, 1]),
        ("y,p\ncat,\n#N/A,dog", ["cat", None], [None, "dog"]),
        ("y,p\n1,2.5\nNA,3", [1.0, None], [2.5, 3.0]),
    ],
)
def test_outcomes_are_typed_together(read, content, y, p):
    assert typed(read(content)) == typed([y, p])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("80%", 0.8),
        ("7.3 %", 0.073),
        (" 1e-3 ", 0.001),
        ("−2.5", -2.5),
        ("(2.5)", -2.5),
        ("2.5-", -2.5),
        ("０．５", 0.5),
        ("$1,234.50", 1234.5),
        ("-¥12", -12),
        ("1.234,5 €", 1234.5),
        ("1\u202f234\u202f567,5", 1234567.5),
        ("1'234.5", 1234.5),
        ("1,234,567", 1234567),
        ("0,125", 0.125),
        ("1.234", 1.234),
        ("inf", float("inf")),
        *((missing, None) for missing in ["", "NA", "?", "n/a", "NaN", "null", "#DIV/0!", "-"]),
    ],
)
def test_numbers_as_people_write_them(read, cell, value):
    assert read(f'y,s\n1,"{cell}"\n0,1', "y", "s")[1] == [value, 1]


@pytest.mark.parametrize(
    "cell", ["", "  ", " 2", "2 ", '"2"', "NA", "nan", "2%", "2x", "2 3", "1e", "0x2", "-", "+.5"]
)
def test_a_late_cell_reads_like_an_early_one(read, small_blocks, cell):
    def outcome(above, below):
        try:
            return read("y,s\n" + "0,0.5\n" * above + f"1,{cell}\n \n" + "0,0.5\n" * below, "y", "s")[1]
        except InputError as error:
            return str(error).replace(f"line {above + 2} ", "")

    early, late = outcome(0, 99), outcome(99, 0)
    assert late == (early if isinstance(early, str) else early[::-1])


@pytest.mark.parametrize("cell", ["about 3", "1_0", "1.2.3", "12,34,5", "0x10", "<0.01", "%", "1 2", "e5"])
def test_a_cell_that_is_no_number_is_refused_with_its_line(read, cell):
    with pytest.raises(InputError, match=r"column 's', line 3 of t\.csv, is not a number"):
        read(f'y,s\n0,1\n1,"{cell}"', "y", "s")


def test_fractions_as_classes(read):
    assert read("y,p\n0.5,0.50\n10,NA", task="multiclass") == [[0.5, 10], [0.5, None]]


def test_text_that_looks_the_same_is_the_same(read):
    assert read("y,g\n1,caf\u00e9 2\n1,cafe\u0301\u00a02", "y", groups="g")[1] == ["caf\u00e9 2"] * 2


def test_european_excel(read):
    assert read("y;p\n1,5;2,0\n3,0;2,0") == [[1.5, 3], [2, 2]]


def test_one_column_shows_the_decimal_mark_for_another(read):
    assert read("y;p\n1.250;1.300,5\n2.000;900") == [[1250, 2000], [1300.5, 900]]


@pytest.mark.parametrize(("mark", "comma", "point"), [(".", 1250, 1.25), (",", 1.25, 1250)])
def test_three_digits_after_a_mark_are_not_guessed(read, mark, comma, point):
    for content, value in [("y\tp\n7\t1,250", comma), ("y;p\n7;1.250", point)]:
        with pytest.raises(InputError, match=r"line 2 .*`decimal="):
            read(content)
        assert read(content, decimal=mark) == [[7], [value]]


def test_two_decimal_marks_in_a_file_are_refused(read):
    with pytest.raises(InputError, match=r"'0,5'.*line 4.*decimal mark"):
        read("y;p\n1.5;1.234\n2.5;1\n0,5;1")


@pytest.mark.parametrize("last", ["3.5", '"3,5"'])
def test_a_late_decimal(read, small_blocks, last):
    assert read("y,p\n" + "1,1\n" * 499 + f"1,{last}")[1] == [1] * 499 + [3.5]


@pytest.mark.parametrize(
    "row",
    [lambda i: f"{i}.5,{i}", lambda i: f"{i},{i}", lambda i: f"{i % 2},1"],
    ids=["fractions", "counts", "classes"],
)
def test_a_stray_word_among_numbers_is_no_class(read, row):
    content = "y,p\n" + "".join(row(i) + "\n" for i in range(5000)) + "1,oops"
    with pytest.raises(InputError, match=r"'oops' in column 'p', line 5002"):
        read(content)
    assert read(content, task="multiclass")[1][-1] == "oops"


def test_groups_are_typed_alone_and_keep_their_case(read):
    content = "y,a,b,c\n1,aB,007,1.5\n0,Ab,7,2\n0,NA,7,NA"
    assert read(content, "y", groups="a b c")[1:] == [["aB", "Ab", "NA"], ["007", "7", "7"], [1.5, 2, None]]


def test_a_group_with_a_late_word_is_text(read):
    codes = [f"{i}.5" for i in range(5000)] + ["V1"]
    assert read("y,g\n" + "".join(f"1,{code}\n" for code in codes), "y", groups="g")[1] == codes


def test_other_columns_may_hold_anything(read):
    assert read("note,y,p,x\n,1,1,NA\noops,0,1,") == [[1, 0], [1, 1]]


@pytest.mark.parametrize(
    "rows", ["NA,NA\nNA,NA", "None,None\nNone,None", "NA,null\nNaN,?", "NA,yes\nNA,yes", "a,-\nb,-\nc,-"]
)
def test_a_column_of_nothing_is_refused(read, rows):
    with pytest.raises(InputError, match="is empty"):
        read("y,p\n" + rows)


def test_a_model_may_always_predict_a_class_named_na(read):
    assert read("y,p\nNA,NA\nEU,NA") == [["NA", "EU"], ["NA", "NA"]]
