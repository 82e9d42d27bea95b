"""The URLs that a sitemap does without, because another URL shows the same."""

import re

from crawlkit import urls
from crawlkit.checks.context import CheckContext
from crawlkit.parsing import media
from crawlkit.store.arrays import Array
from crawlkit.store.reader import Answer
from crawlkit.text.masking import has_secret
from crawlkit.urls import parameters
from crawlkit.urls.patterns import EXPORT_EXTENSION

_FORMAT = re.compile(r"(?i)_?(?:format|fmt|output|export)(?:=.*)?|(?:action|do|view)=(?:export\w*|raw|csv|pdf)")
_EXPORT_ENDING = re.compile(rf"(?i)/(?:export|download|csv)(?:[./]\w+)?/?$|{EXPORT_EXTENSION.pattern}")


def leave_out_copies(context: CheckContext, chosen: Array) -> None:
    """Take tracked URLs, those with a session id, and exports out of `chosen`, which is by URL id."""
    query = """SELECT id FROM url LEFT JOIN answer ON url_id = id
               WHERE instr(url, '=') OR instr(url, '/(') OR NOT is_html ORDER BY length(url), url"""
    stood_for: set[str] = set()
    for answer in (context.reader.answer(url_id) for (url_id,) in context.query(query) if chosen[url_id]):
        plain = parameters.without_tracking(parameters.without_session_id(answer.url))
        if _is_export(answer, context):
            chosen[answer.id] = 0
        elif plain != answer.url:
            plain_id = context.topology.id_of(plain)
            is_redirected = context.chain_ends.value(plain_id) == answer.id
            if is_redirected and plain == parameters.without_session_id(answer.url):
                chosen[plain_id] = 1  # the site gives every visitor a session of their own
            chosen[answer.id] = not (chosen[plain_id] or plain in stood_for or has_secret(answer.url))
            stood_for.add(plain)


def _is_export(answer: Answer, context: CheckContext) -> bool:
    """A page in another format, or a table that is named after a page."""
    if answer.status != 200 or answer.is_html:
        return False
    page = parameters.without(answer.url, _FORMAT.fullmatch)
    if page != answer.url and context.reader.is_html(page):
        return True
    path = urls.origin(page) + _EXPORT_ENDING.sub("", urls.path(page))
    is_derived = page != answer.url or path != answer.url.partition("?")[0]
    return is_derived and media.is_table(answer.content_type) and any(map(context.reader.is_html, (path, path + "/")))
