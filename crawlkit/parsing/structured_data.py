"""What is wrong with a page's JSON-LD, by the properties that Google documents as required for rich results."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

Item = dict[str, Any]

# Of the properties in one string, any will do.
_REQUIRED = {
    "AggregateOffer": ("lowPrice", "priceCurrency"),
    "AggregateRating": ("ratingValue", "ratingCount reviewCount"),
    "BreadcrumbList": ("itemListElement",),
    "Course": ("name", "description"),
    "Dataset": ("name", "description"),
    "Event": ("name", "startDate", "location"),
    "FAQPage": ("mainEntity",),
    "JobPosting": ("title", "description", "datePosted", "hiringOrganization", "jobLocation jobLocationType"),
    "LocalBusiness": ("name", "address"),
    "Offer": ("price priceSpecification",),
    "Product": ("name", "offers review aggregateRating"),
    "QAPage": ("mainEntity",),
    "Recipe": ("name", "image"),
    "Review": ("author", "reviewRating datePublished"),
    "SoftwareApplication": ("name", "offers", "aggregateRating review"),
    "VideoObject": ("name", "thumbnailUrl", "uploadDate"),
}
_SUBTYPES = {
    **dict.fromkeys(("BusinessEvent", "EducationEvent", "Festival", "MusicEvent", "SportsEvent"), "Event"),
    **dict.fromkeys(("FoodEstablishment", "Restaurant", "Store"), "LocalBusiness"),
    **dict.fromkeys(("MobileApplication", "WebApplication"), "SoftwareApplication"),
}
_OFFERS = ("Offer", "AggregateOffer")
_RATINGS = ("Review", "AggregateRating")
# These hold a part of what the page is about. An item under any other property may be no more than a mention.
_PARTS = ("mainEntity", "breadcrumb", "video", "review", "aggregateRating")
_MOST_NESTING = 3
_VOCABULARY = re.compile(r"^(?:https?://schema\.org/|schema:)")


def json_ld_faults(scripts: Iterable[tuple[int | None, str]]) -> list[str]:
    """The faults of a page's scripts, which are given with their lines."""
    faults: list[tuple[int | None, str]] = []
    judged: list[tuple[int | None, Item]] = []
    for line, text in scripts:
        try:
            items = list(_items_with_contexts(orjson.loads(text)))
        except orjson.JSONDecodeError as error:
            faults.append((line, f"the JSON-LD does not parse: {error.msg}, on line {error.lineno} of the script"))
            continue
        if not items or not all(_is_typed(item) for item, _ in items):
            faults.append((line, "the JSON-LD has an item with no @type"))
        elif not all(context for _, context in items):
            faults.append((line, "the JSON-LD has no @context"))
        else:
            judged += [(line, item) for item, context in items if "schema.org" in str(context).lower()]
    graph = _Graph(item for _, item in judged)
    faults += [(line, fault) for line, item in judged for fault in graph.faults_of(item)]
    return [f"line {line}: {fault}" for line, fault in dict.fromkeys(faults)]


class _Graph:
    """The items of a page. Those with the same `@id` are one."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._by_id: dict[str, Item] = {}
        for item in items:
            if isinstance(identifier := item.get("@id"), str):
                self._by_id.setdefault(identifier, {}).update(item)

    def faults_of(self, item: Item, nesting: int = 0, is_offered: bool = False) -> Iterator[str]:
        item = self._whole(item)
        if "@id" in item and item.keys() <= {"@id", "@type", "@context"}:  # it is described elsewhere
            return
        types = {_SUBTYPES.get(name, name): name for name in _types_of(item)}
        for kind, name in types.items():
            if kind in _OFFERS and not is_offered:  # only a product's offer needs a price
                continue
            required = _REQUIRED.get(kind, ())
            if kind in _RATINGS and not nesting and "@id" not in item:
                required += ("itemReviewed",)
            if missing := [names for names in required if not any(_has(item, each) for each in names.split())]:
                yield f"the {name} lacks {', and '.join(' or '.join(names.split()) for names in missing)}"
        if "BreadcrumbList" in types:
            yield from self._faults_of_breadcrumbs(self._under(item, "itemListElement"))
        if nesting < _MOST_NESTING:
            names = (*_PARTS, "offers") if "Product" in types else _PARTS
            for name in names:
                for part in self._under(item, name):
                    yield from self.faults_of(part, nesting + 1, is_offered=name == "offers")

    def _faults_of_breadcrumbs(self, crumbs: list[Item]) -> Iterator[str]:
        for crumb in crumbs:
            if not _has(crumb, "position"):
                yield "a breadcrumb lacks position"
            if not any(_has(each, "name") for each in (crumb, *self._under(crumb, "item"))):
                yield "a breadcrumb lacks name"
            if not _has(crumb, "item") and crumb is not crumbs[-1]:
                yield "a breadcrumb before the last lacks item"

    def _under(self, item: Item, name: str) -> list[Item]:
        return [self._whole(part) for part in _listed(item.get(name)) if isinstance(part, dict)]

    def _whole(self, item: Item) -> Item:
        return self._by_id.get(str(item.get("@id")), {}) | item


def _items_with_contexts(data: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each item at the top or in a `@graph`, with the context that holds for it."""
    for top in _listed(data):
        context = top.get("@context") if isinstance(top, dict) else None
        is_graph = isinstance(top, dict) and "@graph" in top
        if not is_graph or _is_typed(top):
            yield top, context
        if is_graph:
            for item in _listed(top["@graph"]):
                yield item, context or (isinstance(item, dict) and item.get("@context"))


def _is_typed(item: Any) -> bool:
    """Whether an item has a type, or only points at another with `@id`."""
    return isinstance(item, dict) and bool(_types_of(item) or item.keys() == {"@id"})


def _types_of(item: Item) -> list[str]:
    """schema.org spells `@type` as `type` too."""
    names = _listed(item.get("@type") or item.get("type"))
    return [_VOCABULARY.sub("", name) for name in names if name and isinstance(name, str)]


def _has(item: Item, name: str) -> bool:
    values = (item.get(prefix + name) for prefix in ("", "schema:"))
    return any(value not in (None, "", [], {}) for value in values)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
