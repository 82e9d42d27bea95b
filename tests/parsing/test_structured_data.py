"""What JSON-LD must hold for rich results."""

import json

import pytest

from crawlkit.parsing.structured_data import json_ld_faults

CONTEXT = {"@context": "https://schema.org"}
OFFER = {"@type": "Offer", "price": 0}
PRODUCT = {"@type": "Product", "name": "A", "offers": OFFER}


def faults(*scripts):
    return [fault.partition(": ")[2] for fault in json_ld_faults(enumerate(map(json.dumps, scripts)))]


def crumbs(*items):
    return {"@type": "BreadcrumbList", "itemListElement": list(items)}


@pytest.mark.parametrize(
    "item",
    [
        PRODUCT,
        {"@type": "Article"},
        {"@type": "Service", "offers": {"@type": "Offer"}},
        {"@type": "Article", "about": {"@type": "Product", "name": "Only mentioned"}},
        {"@type": "Product", "@id": "https://other.test/#product"},
        {"@graph": [PRODUCT | {"offers": {"@id": "#offer"}}, OFFER | {"@id": "#offer"}]},
        {"@graph": [{"@type": "Recipe", "@id": "#a", "name": "A"}, {"@type": "Recipe", "@id": "#a", "image": "a"}]},
        {"@type": "Product", "@context": "https://other.test/vocabulary"},
        {"@type": "WebPage", "@id": "#a", "mainEntity": {"@id": "#a"}},
        crumbs({"position": 1, "item": {"@id": "/", "name": "Home"}}, {"position": 2, "name": "Here"}),
    ],
)
def test_sound(item):
    assert faults(CONTEXT | item) == []


@pytest.mark.parametrize(
    ("item", "fault"),
    [
        ({"@type": "Product"}, "the Product lacks name, and offers or review or aggregateRating"),
        (PRODUCT | {"name": ""}, "the Product lacks name"),
        (PRODUCT | {"offers": [{"@type": "Offer"}]}, "the Offer lacks price or priceSpecification"),
        (
            PRODUCT | {"aggregateRating": {"@type": "AggregateRating", "ratingValue": 4}},
            "the AggregateRating lacks ratingCount or reviewCount",
        ),
        ({"@type": "Review", "author": "A", "reviewRating": 1}, "the Review lacks itemReviewed"),
        ({"@graph": [{"@type": ["Thing", "https://schema.org/Store"], "name": "A"}]}, "the Store lacks address"),
        ({"@type": "WebPage", "mainEntity": {"@type": "Recipe", "name": "A"}}, "the Recipe lacks image"),
        (crumbs({"position": 1, "name": "A"}, {"position": 2, "name": "B"}), "a breadcrumb before the last lacks item"),
        ({"@type": 3}, "the JSON-LD has an item with no @type"),
    ],
)
def test_faulty(item, fault):
    assert faults(CONTEXT | item) == [fault]


def test_each_item_at_the_top_needs_a_context():
    assert faults([CONTEXT | PRODUCT, PRODUCT], {"@graph": [PRODUCT]}) == ["the JSON-LD has no @context"] * 2
    assert faults({"@graph": [CONTEXT | PRODUCT]}) == []
