import pytest

from steelyard.sources.files import FileOptions, decoding, read_table
from steelyard.sources.wanted import Wanted


def cells(column):
    """A column as a plain list, with None where it is missing."""
    values = column.values.tolist()
    if column.categories is not None:
        values = [column.categories[code] for code in values]
    absent = [False] * len(values) if column.absent is None else column.absent
    return [None if gone or value != value else value for value, gone in zip(values, absent, strict=True)]


@pytest.fixture(scope="session", name="cells")
def cells_fixture():
    return cells


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(content, name="t.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.fixture
def read(save):
    """The columns of a file with this content, as lists."""

    def read(content, outcomes="y p", numbers="", groups="", task=None, **options):
        wanted = Wanted(tuple(outcomes.split()), tuple(numbers.split()), tuple(groups.split()), task)
        return [
            cells(column) for column in read_table([save(content)], wanted, FileOptions(**options)).values()
        ]

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(decoding, "FIRST_BYTES", 64)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 101)
