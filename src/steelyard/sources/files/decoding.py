"""A text file as chunks of whole lines in UTF-8, each ending in a line feed."""

import codecs
import math
import re
from collections.abc import Iterator
from contextlib import suppress

from steelyard.errors import InputError
from steelyard.sources.files.file import File

FIRST_BYTES = 1 << 18
BLOCK_BYTES = 1 << 22
LONGEST_ROW = 1 << 26
MOST_BLANK_LINES = 5_000_000

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
# The first bytes of punctuation and the everyday characters in GB 2312, Big5 and Shift-JIS.
_EVERYDAY = {"gb2312": rb"[\xa1\xa3\xb0-\xf7]", "cp950": rb"[\xa1-\xc6]", "cp932": rb"[\x81-\x83\x88-\x98]"}
_SAMPLE_BYTES = 1 << 16


def line_chunks(file: File, encoding: str | None) -> Iterator[tuple[bytes, float]]:
    """Yield chunks of whole lines, each with the share of the file read so far."""
    rest = b""
    for chunk, done in utf8_chunks(file, encoding):
        # A last carriage return may be half of a line end.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield _with_line_feeds(rest + memoryview(chunk)[:end]), done
            rest = b""
        rest += chunk[end:]
        if len(rest) > LONGEST_ROW:
            raise InputError(
                "{file} has a line of over {limit} MB, which is the limit.",
                file=file.name,
                limit=LONGEST_ROW >> 20,
            )


def utf8_chunks(file: File, encoding: str | None) -> Iterator[tuple[bytes, float]]:
    """Yield the text in chunks that are cut anywhere. The last one ends in a line feed."""
    decoder = None
    with file.open() as (stream, done):
        chunk, first = stream.read(FIRST_BYTES), True
        while chunk:
            if encoding is None and not chunk.isascii():
                chunk += stream.read(_SAMPLE_BYTES)
                encoding = _detect(chunk, file.name)
            following = stream.read(BLOCK_BYTES)
            if encoding is not None and codecs.lookup(encoding).name != "utf-8":
                decoder = decoder or codecs.getincrementaldecoder(encoding)()
                try:
                    chunk = decoder.decode(chunk, final=not following).encode()
                except UnicodeError:
                    raise wrong_encoding(file.name, encoding) from None
            if first and chunk.count(0, 0, 1024) > 2:
                raise _not_text(file.name)
            if not following and not chunk.endswith(b"\n"):
                chunk += b"\n"
            yield chunk.removeprefix(codecs.BOM_UTF8) if first else chunk, done()
            chunk, first = following, False


def check_blank_lines(blank: int, rows: int, name: str) -> None:
    """Stop at a file that is nearly all blank, since a small archive can hold billions of such lines."""
    if blank > max(MOST_BLANK_LINES, 10 * rows):
        raise InputError(
            "{name} has over {limit:,} blank lines, which is the limit. Delete them.",
            name=name,
            limit=MOST_BLANK_LINES,
        )


def wrong_encoding(where: str, encoding: str = "UTF-8") -> InputError:
    return InputError(
        "{where} is not valid {encoding} text. Name its encoding with `encoding=`, or save it as UTF-8.",
        where=where,
        encoding=encoding,
    )


def _not_text(name: str) -> InputError:
    return InputError(
        "{name} is not CSV, JSON, Excel, Parquet or Arrow, or is in an unusual encoding. Save it as one of "
        "those, or name the encoding with `encoding=`.",
        name=name,
    )


def _detect(chunk: bytes, name: str) -> str:
    sample = _sample(chunk)
    with suppress(UnicodeDecodeError):  # Valid UTF-8 is hardly ever chance.
        sample.decode()
        return "utf_8"
    from charset_normalizer import from_bytes

    # Among a few labels the library cannot tell these three apart, so it is offered the likeliest alone.
    likeliest = next((each for each in _EVERYDAY if _is_everyday_text(sample, each)), "gb2312")
    candidates = _ENCODINGS if likeliest == "gb2312" else [likeliest]
    # Tables score as messy prose, so no candidate is dropped for that.
    best = from_bytes(sample, cp_isolation=candidates, threshold=math.inf).best()
    if best is None:
        raise _not_text(name)
    return best.encoding


def _is_everyday_text(sample: bytes, encoding: str) -> bool:
    """Tell whether the sample is valid in this encoding, and mostly its everyday characters."""
    try:
        text = sample.decode("gb18030" if encoding == "gb2312" else encoding)
    except UnicodeDecodeError:
        return False
    # A character right after a Latin letter, as in don’t, speaks for Windows-1252 instead.
    signs = set(re.findall(r"[A-Za-z]?[^\0-\x7f]", text))
    everyday = sum(bool(re.match(_EVERYDAY[encoding], sign.encode(encoding, "ignore"))) for sign in signs)
    return everyday > (0.7 if encoding == "gb2312" else 0.8) * len(signs)


def _sample(chunk: bytes) -> bytes:
    """Return some whole characters, starting at the first line that is not ASCII."""
    if len(chunk) <= _SAMPLE_BYTES:
        return chunk
    start = chunk.rfind(b"\n", 0, len(chunk) - len(chunk.lstrip(bytes(range(128))))) + 1
    sample = chunk[start : start + _SAMPLE_BYTES]
    # These bytes are never the first half of a character, except in UTF-16, which has two bytes a unit.
    whole = re.match(rb"(?s).*[\n\r ,]", sample)
    end = whole.end() if whole and len(sample) == _SAMPLE_BYTES else len(sample)
    return sample[: end + end % 2 if b"\0" in sample else end]


def _with_line_feeds(chunk: bytes) -> bytes:
    return chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in chunk else chunk
