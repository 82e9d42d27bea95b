"""A shop whose pages have 300 links: one menu of 280, which nginx includes, and 20 products."""

import random
from html import escape
from pathlib import Path

MENU_LINKS, OWN_LINKS, FANOUT = 280, 20, 8
DIRECTIVES = "ssi on;"

_DEPARTMENTS = (
    *("Kitchen & Dining", "Living Room", "Bedroom", "Bathroom", "Home Office", "Garden & Patio", "Kids & Nursery"),
    *("Hallway", "Laundry & Cleaning", "Garage & Workshop", "Camping & Travel", "Pet Supplies", "Gifts", "Outlet"),
)
_AISLES = (
    *("New Arrivals", "Best Sellers", "Storage", "Lighting", "Textiles", "Furniture", "Accessories", "Wall Decor"),
    *("Rugs & Mats", "Shelving", "Small Appliances", "Tools", "Baskets & Boxes", "Seating", "Spare Parts"),
    *("Sets & Bundles", "Essentials", "Premium Range", "Recycled Materials", "Last Chance"),
)
_BRANDS = ("Aldwick", "Brenner", "Corvale", "Dunmere", "Elsted", "Fennick", "Garrow", "Holloway", "Ivers", "Jarvin")
_MATERIALS = ("Oak", "Cast Iron", "Linen", "Bamboo", "Stoneware", "Brushed Steel", "Walnut", "Wool", "Rattan", "Glass")
_GOODS = ("Side Table", "Desk Lamp", "Serving Tray", "Wall Shelf", "Storage Box", "Stool", "Planter", "Mirror", "Hook")
_COLOURS = ("Slate Grey", "Ivory", "Forest Green", "Navy", "Terracotta", "Black", "Natural", "Mustard")

_PAGE = (
    '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
    '<meta name="description" content="{title}, delivered in two days."></head>\n<body>\n'
    '<!--# include virtual="/menu.part" -->\n<main><h1>{title}</h1>\n<ul>\n{cards}</ul></main></body></html>'
)


def write_shop(root: Path, size: int) -> None:
    """`size` pages, all reachable from `/`: the menu's first, then the products."""
    rng = random.Random(1)
    aisles = [(f"/{_slug(top)}/{_slug(name)}/", f"{top}: {name}") for top in _DEPARTMENTS for name in _AISLES]
    menu = [("/", "Home"), *aisles][: min(MENU_LINKS, size)]
    pages = list(menu)
    for number in range(len(menu), size):
        name = " ".join(rng.choice(words) for words in (_BRANDS, _MATERIALS, _GOODS))
        title = f"{name}, {rng.choice(_COLOURS)}, {rng.randrange(20, 120)} cm"
        pages.append((f"{rng.choice(menu[1:])[0]}{_slug(title)}-{100_000 + number}.html", title))
    links = [f'<a href="{path}">{escape(title)}</a>' for path, title in pages]

    for path, _ in menu:
        (root / path[1:]).mkdir(parents=True, exist_ok=True)
    items = "".join(f'<li class="menu-item">{link}</li>\n' for link in links[: len(menu)])
    (root / "menu.part").write_text(f'<nav><ul class="menu">\n{items}</ul></nav>')
    products = range(len(menu), size)
    for number, (path, title) in enumerate(pages):
        own = list(products[number * FANOUT : (number + 1) * FANOUT])
        own += rng.sample(products, min(OWN_LINKS - len(own), len(products)))
        cards = "".join(f'<li class="card">{links[other]} <b>${9 + other % 190}.99</b></li>\n' for other in own)
        file = path[1:] + ("index.html" if path.endswith("/") else "")
        (root / file).write_text(_PAGE.format(title=escape(title), cards=cards))


def _slug(title: str) -> str:
    return "-".join(title.lower().replace("&", "and").replace(",", "").split())
