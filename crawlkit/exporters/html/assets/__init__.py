"""The page around the data: its markup, styles and scripts, joined into one file."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from crawlkit.text import printable

_STYLES = (
    *("base.css", "parts.css", "overview.css", "tasks.css", "findings.css"),
    *("urls.css", "detail.css", "structure.css", "print.css"),
)
# They become one module, in this order, and so share their top-level names.
_SCRIPTS = (
    *("dom.js", "model.js", "parts.js", "handover.js", "charts.js", "tasks.js", "overview.js", "finding.js"),
    *("findings.js", "fixed.js", "grid.js", "urls.js", "detail.js", "sunburst.js", "structure.js", "main.js"),
)


def page(title: str) -> tuple[bytes, bytes]:
    """What comes before the data, and what comes after it."""
    style, script = ("\n".join(map(_read, names)) for names in (_STYLES, _SCRIPTS))
    values = {
        "title": escape(printable(title)),
        "style": style,
        "style_hash": _hash(style),
        "script": script,
        "script_hash": _hash(script),
    }
    before, after = (Template(part).substitute(values) for part in _read("page.html").split("<!-- data -->\n"))
    return before.encode(), after.encode()


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    """How a Content-Security-Policy names the one inline script or style that it allows."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
