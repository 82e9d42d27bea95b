"""Findings about how URLs answered: dead ends, refusals, redirects and traps."""

from collections.abc import Iterator

from crawlkit.checks.context import CheckContext, Draft, describe
from crawlkit.links import traps
from crawlkit.outcomes import NO_ANSWER, Fault, Reason
from crawlkit.store.evidence import Answer
from crawlkit.text import counted

_WOULD_NOT_SAY = frozenset({401, 403, 407, 429, 999})


def failures(context: CheckContext) -> Iterator[Draft]:
    for answer in context.evidence.unsuccessful():
        if kind := _kind_of_failure(answer):
            yield Draft(kind, answer.url, describe(answer), answer.internal, context.ways_to(answer.id))


def _kind_of_failure(answer: Answer) -> str | None:
    assert answer.status is not None
    if answer.fault == Fault.TOO_LARGE:
        return "too_large"
    timed_out_elsewhere = answer.fault == Fault.TIMEOUT and not answer.internal
    if answer.status in _WOULD_NOT_SAY or answer.fault in (Fault.ROBOTS, Fault.UNREADABLE) or timed_out_elsewhere:
        return "unverified"
    return "broken" if answer.status == NO_ANSWER or answer.status >= 400 or answer.error else None


def redirects(context: CheckContext) -> Iterator[Draft]:
    topology, limit, starts = context.topology, context.options.max_redirects, set(context.topology.starts)
    for url_id in filter(context.walk.begins_a_chain, topology.redirects):
        chain, loops = topology.chain(url_id)
        first, last = context.evidence.answer(url_id), context.evidence.answer(chain[-1])
        if loops:
            message = "redirect loop: " + " -> ".join(map(topology.url, chain))
            yield Draft("broken", first.url, message, first.internal, [url_id])
        elif len(chain) - 1 > limit:
            yield Draft("broken", first.url, f"more than {counted(limit, 'redirect')}", first.internal, [url_id])
        elif context.walk.linked[url_id] and (url_id not in starts or context.walk.times_linked[url_id]):
            hops = f" in {len(chain) - 1} hops" if len(chain) > 2 else ""
            end = "" if last.status in (200, None) else f" ({describe(last)})"
            message = f"{first.status} redirect{hops} to {last.url}{end}"
            yield Draft("redirect", first.url, message, first.internal, [url_id])


def wrong_redirects(context: CheckContext) -> Iterator[Draft]:
    for url_id, expected in context.evidence.expected_redirects():
        chain, loops = context.topology.chain(url_id)
        last = context.evidence.answer(chain[-1])
        if (last.url, last.status) == (expected, 200) or (last.status is None and not last.skipped):
            continue
        if loops:
            found = "it loops"
        else:
            found = f"it {'ends at ' + last.url if chain[1:] else 'does not redirect'} ({describe(last)})"
        message = f"should end at {expected} with a 200, but {found}"
        yield Draft("wrong_redirect", context.topology.url(url_id), message, targets=[url_id])


def endless_series(context: CheckContext) -> Iterator[Draft]:
    reported: dict[str, str] = context.database.get("traps", {})
    for url_id, url in context.evidence.skipped(Reason.TRAP):
        message = traps.trap_in(url) or reported.get(url, "part of an endless series")
        yield Draft("trap", url, message, url in context.scope, context.ways_to(url_id))
