"""Reads a text file however an editor or a spreadsheet saved it."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SIGNATURES = {
    b"PK\x03\x04": "an Excel, OpenDocument or zip file",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"{\\rtf": "a rich text file",
    b"\x1f\x8b": "a gzip file",
}


def read_text(path: str | Path, save_as: str = "plain text") -> str:
    """The file's text, with every line ending as `\\n`. Raises `ValueError` with the reason."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise ValueError(f"{path} is {kind}; save it as {save_as}")
    text = _decode(data)
    if text is None or "\0" in text:
        raise ValueError(f"{path} is not text in a known encoding; save it as {save_as} in UTF-8")
    # Files that were joined have a mark in the middle, and DOS tools end a file with Ctrl-Z.
    return re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", "").rstrip("\x1a"))


def lines_without_comments(text: str) -> Iterator[tuple[int, str]]:
    """Number and text of the lines that hold something. A `#` starts a comment at the start or after a blank."""
    for number, line in enumerate(text.split("\n"), 1):
        if content := re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip():
            yield number, content


def _decode(data: bytes) -> str | None:
    encodings = [encoding for mark, encoding in _MARKS if data.startswith(mark)][:1]
    if not encodings and data.count(0) > len(data) // 4:
        encodings = ["utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"]
    for encoding in encodings or ["utf-8", "cp1252"]:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None
