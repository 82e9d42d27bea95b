"""Finds the pages of the baseline that have lost most of their words."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.store.database import Database
from crawlkit.store.scratch import ScratchTable
from crawlkit.text import counted

_FEWEST_LOST = 20  # words. A shorter page may lose most of them to a new template


@Check(
    title="Lost content",
    severity="warning",
    place="page",
    meaning="A published page has lost most of its words",
    reason="Visitors and search engines no longer find what the page was known for",
    advice="If that was not meant, restore the text, or redirect the URL to where it went",
    group="changes",
    rank=13,
    requires="baseline",
    reads="removed",
    limit=50,
    unit="%",
)
def lost_content(context: CheckContext) -> Iterator[Problem]:
    """A page in the baseline's sitemap, or the one that it redirects to, has lost more than this share of its words,
    and 20 at least. They are those of the [main text](#facts-about-pages), or of `content` if both crawls have it.
    """
    from crawlkit.history.fingerprints import own_word_counts
    from crawlkit.history.moves import Fate, Moves, unchecked_notice

    earlier = context.earlier
    assert earlier
    if obstacle := _obstacle(earlier.database, context.options.render):
        context.notices.append(f"lost_content is not checked: {obstacle}")
        context.unchecked.add("lost_content")
        return
    own_then = ScratchTable(own_word_counts(earlier.database))
    own_now = ScratchTable(own_word_counts(context.database) if own_then else ())
    unchecked = 0
    for page, landing in Moves(earlier, context.database, context.topology).published():
        if not page.words or landing.fate is Fate.GONE:
            continue
        then, now = own_then.get(earlier.url_then(page.url)), own_now.get(landing.url)
        if then is None or now is None:
            then, now = page.words, landing.words
        if now is None:
            unchecked += 1
        elif then - now >= _FEWEST_LOST and then - now > then * context.limits["lost_content"] / 100:
            where = "" if landing.url == page.url else f"{landing.outcome}, which "
            yield Problem(page.url, f"it had {counted(then, 'word')}, and now {where}has {now:,}")
    if unchecked:
        context.notices.append(unchecked_notice("lost_content", unchecked))


def _obstacle(baseline: Database, render: bool) -> str | None:
    """Say why the baseline's word counts cannot be compared with this crawl's, if they cannot."""
    if baseline.value("SELECT max(words) ISNULL AND count(*) FROM answer WHERE is_html"):
        return "the baseline has no word counts; crawl it again"
    if baseline.get("options").get("render") and not render:
        return "the baseline was rendered, so this crawl needs render too"
    return None
