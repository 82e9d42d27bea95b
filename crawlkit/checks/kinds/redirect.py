from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.store.reader import Answer
from crawlkit.urls.routes import SCRIPT_REDIRECT


@Check(
    title="Links to redirects",
    severity="info",
    place="link",
    meaning="The link points at a redirect",
    reason="Each hop slows the visit, and the link dies if the redirect is removed",
    advice="Link to the final URL",
    rank=17,
    fix="final_url",
)
def redirect(context: CheckContext) -> Iterator[Problem]:
    """A link points at a redirect, or at a page that refreshes to another at once. `url` is the chain's first URL, and
    the message names where it ends.
    """
    for first, chain, loops in context.chains():
        if context.accepted.accepts(first.url, first.status):
            continue
        too_long = len(context.topology.chain(first.id)[0]) - 1 > context.options.max_redirects
        if not loops and not too_long and context.walk.linked[first.id]:
            last = context.reader.answer(chain[-1])
            hops = f" in {len(chain) - 1} hops" if len(chain) > 2 else ""
            end = "" if last.status in (200, None) and not last.fault else f" ({last.describe()})"
            message = f"{_how(context, first)}{hops} to {last.url}{end}"
            yield Problem(first.url, message, first.internal, [first.id], needs_referrer=True)


def is_left_by_script(context: CheckContext, url_id: int) -> bool:
    """Whether the page's scripts send every visitor to another."""
    link_id = context.topology.refresh_links.value(url_id)
    return bool(context.database.value("SELECT tag = ? FROM link WHERE id = ?", SCRIPT_REDIRECT, link_id))


def _how(context: CheckContext, answer: Answer) -> str:
    if not answer.refreshes:
        return f"{answer.status} redirect"
    return "redirect by a script" if is_left_by_script(context, answer.id) else "instant refresh"
