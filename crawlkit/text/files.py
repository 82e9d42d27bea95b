"""Reads a text file however an editor or a spreadsheet saved it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# With a free choice, a short text in Windows-1252 is often taken for another code page.
_ENCODINGS = frozenset({"UTF-8", "UTF-8-SIG", "UTF-16LE", "UTF-16BE", "windows-1252"})
_SIGNATURES = {
    b"PK\x03\x04": "an Excel, OpenDocument or zip file",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"{\\rtf": "a rich text file",
    b"\x1f\x8b": "a gzip file",
}

_pipes: dict[Path, bytes] | None = None  # what each has held, inside `keeping_pipes`


@contextmanager
def keeping_pipes() -> Iterator[None]:
    """Let a pipe, such as `/dev/stdin` or `<(...)`, be read more than once inside. It would be empty the next time."""
    global _pipes
    _pipes = {}
    try:
        yield
    finally:
        _pipes = None


def read_bytes(path: str | Path) -> bytes:
    """Return what a file or a pipe holds. Raises `OSError`."""
    path = Path(path)
    if path.is_file():
        with path.open("rb") as file:
            file.seek(0)  # on macOS, `/dev/stdin` opens where the last reading ended
            return file.read()
    if _pipes is None:
        return path.read_bytes()
    if path not in _pipes:
        _pipes[path] = path.read_bytes()
    return _pipes[path]


def read_text(path: str | Path, save_as: str = "plain text", is_html: bool = False) -> str:
    """Return the file's text, with every line ending as `\\n`. Raises `ValueError` with the reason."""
    from turbohtml.detect import Detection, detect

    try:
        data = read_bytes(path)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise ValueError(f"{path} is {kind}; save it as {save_as}")
    if not data:
        return ""
    # The detector obeys a `<meta charset>`, which in any other file is only an example.
    codec = detect(data if is_html else data.replace(b"<", b" "), Detection(allowed=_ENCODINGS)).codec
    if not codec or "\0" in (text := data.decode(codec)):
        raise ValueError(f"{path} is not text in a known encoding; save it as {save_as} in UTF-8")
    # Files that were joined have a mark in the middle, and DOS tools end a file with Ctrl-Z.
    return re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", "").rstrip("\x1a"))


def lines_without_comments(text: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line that holds something. A `#` at the start or after a blank is a comment."""
    for number, line in enumerate(text.split("\n"), 1):
        if content := re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip():
            yield number, content
