"""Delimited text as people, Windows and spreadsheets save it."""

import bz2
import gzip
import lzma

import pytest

import steelyard as sy
from steelyard.errors import InputError
from steelyard.sources.files import FileOptions, read_frame, read_table
from steelyard.sources.wanted import Wanted

CLEAN = "id,y,p\n1,cat,cat\n2,dog,cat\n3,dog,dog\n"
EXPECTED = [["cat", "dog", "dog"], ["cat", "cat", "dog"]]

SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r", 2),
    "no last line end": CLEAN.strip(),
    "bom": "\ufeff" + CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "fence": f"```csv\n{CLEAN}```\n",
    "markdown": CLEAN.replace(",", "|").replace("\n", "\n:--|---|--:\n", 1),
    "sql rule": CLEAN.replace(",", " | ").replace("\n", "\n---+---+---\n", 1),
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",", ", ").replace("cat", '"cat"'),
    "last separator": CLEAN.replace("\n", ",\n"),
    "last separator in rows": CLEAN.replace("t\n", "t,\n"),
    "blank rows": "\n\n" + CLEAN.replace("\n2", "\n\n  \n,,\n2") + "\n,,\n",
    "title": "Results, second run\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "details": "Exported:,2024-05-01\nBy:,lab 2\n" + CLEAN,
    "group names": "Row,Animal,\n" + CLEAN,
    "appended files": CLEAN.replace("\n3", "\nid,y,p\n3"),
    "line break in a cell": CLEAN.replace("2,", '"a\n""b"",\nc",'),
    "loose quotes": CLEAN.replace("1,", '5" disk,').replace("3,", '3" disk,'),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "utf-16": CLEAN.encode("utf-16"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_same_as_the_clean_file(read, content):
    assert read(content) == EXPECTED
    assert read_frame(["t.csv"]).columns == ["id", "y", "p"]


def test_names_match_whatever_their_case_or_spaces(read):
    assert read(CLEAN.replace("id,y,p", "ID, Y ,P ")) == EXPECTED


def test_an_unnamed_index_column(save):
    assert read_frame([save(CLEAN.replace("id", ""))]).columns == ["column 1", "y", "p"]


@pytest.mark.parametrize("repeats", [1, 30_000])
@pytest.mark.parametrize(
    ("encoding", "one", "other"),
    [
        *((encoding, "猫", "狗") for encoding in ["gbk", "utf-8", "utf-8-sig", "utf-16"]),
        ("cp1252", "café", "thé"),
        ("utf-8", "✓", "✗"),
        ("utf-8", "é", "è"),
        ("utf-8", "да", "нет"),
    ],
)
def test_encodings(read, encoding, one, other, repeats):
    content = "y,p\n" + f"{one},{one}\n{other},{one}\n" * repeats
    assert read(content.encode(encoding)) == [[one, other] * repeats, [one, one] * repeats]


def test_chinese_excel(read):
    assert read("真实,预测\n猫,猫\n狗,猫".encode("gbk"), "真实 预测") == [["猫", "狗"], ["猫", "猫"]]


def test_an_encoding_that_shows_late(read):
    assert read(("y,p\n" + "a,a\n" * 100_000 + "恶性,良性\n").encode("gbk"))[0][-1] == "恶性"


def test_a_named_encoding(read):
    assert read("y,p\n貓,狗".encode("big5"), encoding="big5") == [["貓"], ["狗"]]
    with pytest.raises(InputError, match=r"line 2 .*`encoding=`"):
        read("y,p\n貓,狗".encode("big5"), encoding="utf-8")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_rows_are_located_on_their_true_lines(save, small_blocks, cells, end):
    text = "A title\n\nnote,line\n"
    for row in range(200):
        text += "\n" * (row % 7 == 0)
        note = ['"two\nlines"', "plain", '"a,""b"""', "plain", '2" nail'][row % 5] if row < 120 else "plain"
        text += f"{note},{text.count(chr(10)) + 1}\n"
    column = read_table([save(text.replace("\n", end))], Wanted((), ("line",)))["line"]
    assert [column.locate(row) for row in range(200)] == [
        f"line {line:.0f} of t.csv" for line in cells(column)
    ]


def test_a_row_with_only_other_cells_is_missing_not_blank(read):
    assert read("y,p,note\n1,1,a\n,,b\n,,\n0,0,c") == [[1, None, 0]] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "t.csv is empty"),
        (" \n\n", "t.csv is empty"),
        ("y,p\n", "no rows"),
        ("y,p\n1,1\n0,0,5\n", "line 3 .* more cells"),
        ("name,y,p,z\nLee, Ann,1,1,0\n", "line 2 .* more cells"),
        ('y,p\n1,1\n"0,0\n1,1\n', "line 3 .* never closed"),
        ("y,p,y\n1,1,0\n", "more than one column named 'y'"),
        ("y,pp\n1,1\n", "t.csv: There is no column 'p'. Did you mean 'pp'"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not CSV"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged or cut off"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("form", ["{note},{y},{p}", "{y},{note},{p}", "{y},{p},{note}"])
@pytest.mark.parametrize("between", [0, 50])
def test_a_stray_quote_swallows_no_rows(read, small_blocks, form, between):
    notes = ["ok"] * 10 + ['"Great phone', *["ok"] * between, 'screen is 5"', "ok"]
    lines = [form.format(note=note, y=row % 2, p=row / 100) for row, note in enumerate(notes)]
    with pytest.raises(InputError, match=f"quote .* line 12 .* to line {13 + between}"):
        read("\n".join([form.format(note="note", y="y", p="p"), *lines]))


def test_prose_with_as_many_commas_as_a_row(read):
    assert read("note,y,p\n" + '"Hi, Ann, thanks\nred, green, blue\nbye",1,0\n' * 3) == [[1] * 3, [0] * 3]
    assert read("y,note,p\n" + 'a,"Hi, Ann\nsee you, Bo",b\n' * 3) == [["a"] * 3, ["b"] * 3]


def test_a_second_header(read):
    rows = "cat,cat\ndog,cat\ndog,dog\n" * 4
    with pytest.raises(InputError, match=r"line 2 .* second row of column names"):
        read("y,p\nactual,predicted\n" + rows)
    for rare in ["owl,owl", "owl,cat", "owl,elk\nelk,owl"]:
        assert read(f"y,p\n{rare}\n{rows}")[0][0] == "owl"


@pytest.mark.parametrize(
    "option", [{"encoding": "hex"}, {"encoding": "no"}, {"separator": "::"}, {"decimal": ";"}]
)
def test_bad_options(option):
    with pytest.raises(InputError, match=f"`{next(iter(option))}=`"):
        FileOptions(**option)


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("1,0.9\n0,0.2\n1,0.6\n0,0.7\n", [1, 0, 1, 0]),
        ("0,1\n1,1\n0,0\n", [0, 1, 0]),
        ("1,0.9\n", [1]),
        ("1,\n0,0.2\n1,0.6\n0,0.7\n", [1, 0, 1, 0]),
        ("Run two\n\n1;0,9\n0;0,2\n", [1, 0]),
        ("cat,dog\ndog,dog\ncat,cat\n", ["cat", "dog", "cat"]),
        ("owl,0.5\ncat,0.7\ncat,0.1\n", ["owl", "cat", "cat"]),
    ],
)
def test_without_a_header_the_first_row_is_data(save, cells, content, first):
    columns = read_table([save(content)], Wanted(("column 1",), groups=("column 2",)))
    assert cells(columns["column 1"]) == first


def test_a_row_of_data_is_never_taken_for_names(save):
    path = save("1,0.9\n0,0.2\n1,0.6\n0,0.7\n")
    assert sy.evaluate("column 1", score="column 2", data=path)["roc_auc"].value == 0.75
    assert read_frame([path]).shape == (4, 2)
    for truth, score in [("1", "0.9"), ("0", "0.2")]:
        with pytest.raises(InputError, match="The columns are 'column 1', 'column 2'"):
            sy.evaluate(truth, score=score, data=path)


@pytest.mark.parametrize(
    "content",
    ["0,1\n1,0.9\n0,0.2\n", "y,0.1,0.9\n1,2,3\n4,5,6\n", "kind,0,1\na,.2,.8\na,.4,.6\n", "y,p\ny,n\nn,n\n"],
)
def test_names_that_look_like_data(save, content):
    assert read_frame([save(content)]).columns == content.split()[0].split(",")


def test_quotes_escaped_as_spark_does(read, small_blocks):
    notes = ['say "hi", ok', "x, C:\\dir\\", '5"', '"q', 'a\\"b', 'l1\n"l2"', '["a","b"]', "C:\\dir\\"] * 5

    def written(note):
        return '"' + note.replace("\\", "\\\\").replace('"', '\\"') + '"' if {*note} & {*'",'} else note

    content = "y,g\n" + "".join(f"{row},{written(note)}\n" for row, note in enumerate(notes))
    assert read(content, "y", groups="g") == [[*range(len(notes))], notes]


def test_a_quoted_path_may_end_in_a_backslash(read):
    assert read('g,y\n"C:\\a\\",1\n"C:\\b\\",0\n', "y", groups="g")[1] == ["C:\\a\\", "C:\\b\\"]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *(("big5", words) for words in ["陽性 陰性", "貓 狗", "正常 異常", "台北 高雄 台中"]),
        *(("shift_jis", words) for words in ["陽性 陰性", "はい いいえ", "東京 大阪", "スパム 通常"]),
        *(("gb18030", words) for words in ["正常 异常", "鸢尾 蝴蝶", "亳州 衢州", "癌 痣", "陽性 陰性"]),
        *(("cp1252", words) for words in ["München Köln", "größer kleiner", "não sim", "don’t won’t"]),
    ],
)
def test_encodings_that_resemble_each_other(read, encoding, words):
    content = "y,p\n" + "".join(f"{word},{word}\n" for word in words.split() * 3)
    assert read(content.encode(encoding))[0] == words.split() * 3


def test_arff_is_named(read):
    with pytest.raises(InputError, match=r"ARFF.*Save it as CSV"):
        read("% Iris\n\n@RELATION iris\n@ATTRIBUTE y {a,b}\n@ATTRIBUTE p {a,b}\n@DATA\na,b\n")
