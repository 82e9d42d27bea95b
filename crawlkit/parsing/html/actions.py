"""Markup which says that a click on a link does more than GET its URL."""

import re

from turbohtml import Element

from crawlkit.urls.link import CONFIRMED, OTHER_METHOD

_METHOD = re.compile(r"(?:.*[-:]|form)?method")  # data-method, data-turbo-method, formmethod
_VERB = re.compile(r".*-(?:post|put|patch|delete)")  # hx-delete
_SUBMITS = re.compile(r"[sS]ubmit\s*\(")
_CONFIRM = re.compile("confirm(?!ed)", re.IGNORECASE)


def action_flags(node: Element) -> int:
    flags = 0
    for name in node.attrs:
        value = node.attr(name) or ""
        is_script = name.startswith("on") or "click" in name
        names_a_method = _METHOD.fullmatch(name) and value.strip().upper() in ("POST", "PUT", "PATCH", "DELETE")
        if names_a_method or (_VERB.fullmatch(name) and "/" in value) or (is_script and _SUBMITS.search(value)):
            flags |= OTHER_METHOD
        if _CONFIRM.search(name) or ((is_script or name in ("class", "data-toggle")) and _CONFIRM.search(value)):
            flags |= CONFIRMED
    return flags
