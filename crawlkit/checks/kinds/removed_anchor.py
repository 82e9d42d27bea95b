import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext

_FEWEST_FOR_A_TEMPLATE = 10
_MOST_PAIRS = 10_000
# Counters of footnotes, index entries and code lines; names that frameworks keep to themselves; hashes.
_GENERATED = re.compile(
    r"(?i)^(?:id|index|fn|fnref|footnote(?:-reference)?|ftn|cb|l|line|ember|menu-item|post|block)[-_:.]?\d[\d.:-]*$"
    r"|^(?:__|:|«|_r_|radix-|headlessui-|react-|mui-|ftn\.id-)|(?:^|[-_])(?=[a-f]*\d)[\da-f]{8,}(?:$|[-_])"
)


@Check(
    title="Removed anchors",
    severity="warning",
    place="page",
    meaning="A published page has lost an anchor",
    reason="Links from elsewhere to that section now land at the top of the page",
    advice="Keep the old id on the section, or on an empty element beside it",
    group="changes",
    rank=14,
    requires="baseline",
)
def removed_anchor(context: CheckContext) -> Iterator[Problem]:
    """A page in the baseline's sitemap has lost an `id` or `<a name>`. Generated ids are exempt, and so are those that
    most pages lost together. Both crawls need `check_anchors`. `url` has the fragment.
    """
    assert context.earlier
    if not all(each.get("options")["check_anchors"] for each in (context.database, context.earlier.database)):
        context.notices.append("removed_anchor is not checked: it needs check_anchors in both crawls")
        return
    lost: dict[str, tuple[list[str], set[str]]] = {}  # URL -> the anchors that it lost, and those that it gained
    gained_by: dict[str, list[str]] = {}
    pages, kept = 0, set()
    for page in context.earlier.published():
        url_id = page.is_html and context.topology.id_of(page.url)
        if url_id and (now := context.reader.answer(url_id)).is_html and url_id not in context.soft_404s:
            then, anchors = context.earlier.reader.anchors(page.id), context.reader.anchors(now.id)
            pages += 1
            kept.add(url_id)
            if gone := sorted(name for name in then - anchors if not _GENERATED.search(name)):
                lost[page.url] = gone, anchors - then
            for name in anchors - then:
                gained_by.setdefault(name, []).append(page.url)
    losses = Counter(name for gone, _ in lost.values() for name in gone)
    for url_id, url in context.reader.pages("indexable") if losses else ():
        for name in losses.keys() & context.reader.anchors(url_id) if url_id not in kept else ():
            gained_by.setdefault(name, []).append(url)
    for url, (gone, gained) in lost.items():
        for name in gone:
            if losses[name] < _FEWEST_FOR_A_TEMPLATE or losses[name] <= pages / 2:
                homes = [f"{other}#{name}" for other in gained_by.get(name, ())]
                if len(homes) != 1:
                    renamed = (
                        get_close_matches(name, sorted(gained), 1) if len(gone) * len(gained) < _MOST_PAIRS else []
                    )
                    homes = [f"{url}#{other}" for other in renamed]
                message = f"the page had the id or name {name!r}, and has lost it"
                yield Problem(f"{url}#{name}", message, suggestion=next(iter(homes), None))
