"""Sites that never end, and large ones that only look so. Each is a function from a path and query to a page."""

import calendar
import datetime
import re
from hashlib import md5
from html import escape
from random import Random
from urllib.parse import parse_qsl, quote, unquote_plus, urlencode

from tests.support.applications.application import prose
from tests.support.site import Reply, redirect

FIRST_DAY = datetime.date(2026, 1, 1)
FILTERS, NAMES = prose("filters", 12).split(), prose("names", 30).split()


def page(links=(), *blocks, title="Page", head=""):
    anchors = "".join(f'<a href="{escape(link)}">link</a>' for link in links)
    return f"<title>{escape(title)}</title>{head}<body>{''.join(f'<p>{block}</p>' for block in blocks)}{anchors}"


def article(name, links=(), head=""):
    return page(links, prose(name, 12), title=prose(f"title of {name}", 3), head=head)


def query_of(target):
    return dict(parse_qsl(target.partition("?")[2]))


def numbers(target):
    return [int(number) for number in re.findall(r"\d+", target)]


def token(target):
    return md5(target.encode()).hexdigest()


# Endless. Each lives under /x/.


def months_and_days(target):
    """With names, a grid, links to other years, a timing and a request id."""
    year, month, *day = numbers(target)
    steps = [divmod(year * 12 + month - 1 + step, 12) for step in (-12, -1, 1, 12)]
    days = range(1, calendar.monthrange(year, month)[1] + 1)
    shown = datetime.date(year, month, *day or [1]).strftime("%A, %d %B %Y" if day else "%B %Y")
    links = [f"/x/{y}/{m + 1}" for y, m in steps] + [f"/x/{year}/{month}/{number}" for number in days]
    footer = f"Made in {Random(target).random():.4f} seconds. Request {token(target)}"
    return page(links, shown, *map(str, days), "No events.", footer, title=shown)


def days_by_timestamp(target):
    (moment,) = numbers(target)
    shown = datetime.datetime.fromtimestamp(moment, datetime.UTC).strftime("%d.%m.%Y")
    return page([f"/x/day?at={moment + step}" for step in (-86400, 86400)], f"Nothing on {shown}")


def pager_past_its_end(target):
    (start,) = numbers(target)
    number, items = start // 20 + 1, [f"/x/item-{n}" for n in range(start, min(start + 20, 40))]
    if "item" in target:
        return article(target)
    window = map(str, range(max(number - 2, 1), number + 3))
    return page([*items, f"/x/list?start={start + 20}"], f"Showing {start + 1}–{start + 20} of 40", *window)


def filters_in_the_path(target):
    if "item" in target:
        return article(target)
    chosen = target.split("/")[2:-1]
    left = [word for word in FILTERS if word not in chosen]
    shown = [n for n in range(30) if all(token(f"{n} {word}") < "b" for word in chosen)]
    links = [*(f"{target}{word}/" for word in left), *(f"/x/item-{n}" for n in shown)]
    return page(links, " › ".join(chosen), f"{len(shown)} results", *(NAMES[n] for n in shown), title="Shop")


def sorted_table_with_exports(target):
    chosen = query_of(target)
    if ".csv" in target:
        return Reply("a,b", type="text/csv")
    rows = [prose(n, 2) for n in range(20) if all(Random(f"{n}{pair}").random() < 0.8 for pair in chosen.items())]
    links = ["/x/table?" + urlencode(chosen | {name: value}) for name in "abcdefg" for value in ("up", "down")]
    return page([*links, f"/x/table.csv?{urlencode(chosen)}"], *rows)


def related_searches(target):
    words = unquote_plus(target.partition("=")[2])
    links = [f"/x/search?q={quote(word)}" for word in prose(target, 5).split()]
    return page(links, f"Nothing was found for “{words}”.", title=f"Search: {words}")


def unknown_session_id(target):
    path = target.partition("?")[0]
    return article(path, [f"/x/{name}?visit={token(target + name)}" for name in "abcde"])


def growing_absolute_paths(target):
    return page([target + name for name in ("news/", "shop/", "help/")], f"Sorry, {target} has moved.")


def redirects_into_a_calendar(target):
    (step,) = numbers(target)[:1]
    if "go" in target:
        return redirect(f"/x/view/{step}/{FIRST_DAY + datetime.timedelta(step)}", 302)
    return page([f"/x/go?step={step + 1}"], "Free all day")


def return_addresses(target):
    return page([f"/x/{name}?next={quote(target, safe='')}" for name in ("in", "up", "help")], "Welcome back")


def _listing(target, links):
    if "item" in target:
        return article(target)
    shown = [n for n in range(30) if target.count("all") > 4 or token(f"{n} {target}") < "8"]
    return page([*links, *(f"/x/item-{n}" for n in shown)], *(NAMES[n] for n in shown), title="Shop")


def filters_in_fixed_places(target):
    chosen = target.split("/")[3:]
    values = ("all", *FILTERS[:4])
    others = [[*chosen[:place], value, *chosen[place + 1 :]] for place in range(len(chosen)) for value in values]
    return _listing(target, ["/x/shop/" + "/".join(other) for other in others])


def every_parameter_always(target):
    chosen = query_of(target)
    return _listing(target, ["/x/shop?" + urlencode(chosen | {name: value}) for name in chosen for value in FILTERS])


ENDLESS = {  # the entrance, the pages in it that are real, and how the finding begins
    months_and_days: ("/x/2026/1", [], "a calendar"),
    days_by_timestamp: ("/x/day?at=1767225600", [], "a numbered series"),
    pager_past_its_end: ("/x/list?start=0", [f"/x/item-{n}" for n in range(40)], "a numbered series"),
    filters_in_the_path: ("/x/", [f"/x/item-{n}" for n in range(30)], "ever more paths"),
    sorted_table_with_exports: ("/x/table", ["/x/table"], "combinations of parameters"),
    filters_in_fixed_places: ("/x/shop" + "/all" * 5, [f"/x/item-{n}" for n in range(30)], "ever more paths"),
    every_parameter_always: ("/x/shop?all=all&mall=all&size=all", [f"/x/item-{n}" for n in range(30)], "combinations"),
    related_searches: ("/x/search?q=river", [], "values of q"),
    unknown_session_id: ("/x/a", ["/x/a"], "values of visit"),
    growing_absolute_paths: ("/x/", [], "ever more paths"),
    redirects_into_a_calendar: ("/x/go?step=0", [], "a calendar"),
    return_addresses: ("/x/in", ["/x/in"], "return addresses"),
}

# Large. Each begins at /.


def forum(target):
    query = query_of(target)
    if "t" in query:
        return article(target)
    start = int(query.get("start", 0))
    return page([f"/index.php?t={start + n}" for n in (0, 1)] + [f"/index.php?start={start + 2}"] * (start < 398))


def _next_day(target):
    day = datetime.date(*numbers(target)) if target != "/" else FIRST_DAY
    return [f"/{day + datetime.timedelta(1):%Y/%m/%d}/"] * ((day - FIRST_DAY).days < 800)


def daily_pages(target):
    return article(target, _next_day(target))


def daily_weather(target):
    rng = Random(target)
    return page(_next_day(target), target, "High", rng.randint(5, 35), "Rain", f"{rng.random() * 40:.1f}")


def _next_number(target, path):
    number = numbers(target + " 0")[0]
    return number, [path.format(number + 1)] * (number < 400)


def catalogue(target):
    number, links = _next_number(target, "/part?id={}")
    return page(links, f"Part {number}", f"Price {number * 7 % 23 + 500}", title=f"Part {number}")


def catalogue_in_a_category(target):
    number, links = _next_number(target, "/part?id={}&category=7")
    return page(links, f"Length {Random(number).randint(500, 90_000)} mm")


def gallery(target):
    _, links = _next_number(target, "/photo/{}")
    return page(links, f'<img src="https://images.invalid/{token(target)}.jpg">', title="")


def gallery_by_query(target):
    number, links = _next_number(target, "/photo/{}")
    return page(links, f'<img src="https://images.invalid/show?id={number}">', title="")


def manual_in_40_versions(target):
    if target == "/":
        return page([f"/v{version}.0/" for version in range(40)])
    version, name = target.split("/")[1:]
    banner = ["This version is out of date."] * (version < "v3")
    chapters = [f"chapter{n}.html" for n in range(1, 13)]
    return page(
        chapters[chapters.index(name) + 1 :][:1] if name else chapters[:1], *banner, prose(name), title=prose(name, 2)
    )


def versions_times_languages(target):
    """Each page links to itself in every other version and language, and none is translated."""
    version, language, name = target.split("/")[1:] if target != "/" else ("v0", FILTERS[0], NAMES[0])
    links = [f"/v{other}/{language}/{name}" for other in range(6)]
    links += [f"/{version}/{other}/{name}" for other in FILTERS[:6]]
    return article(name if target != "/" else "home", [*links, *NAMES] if target != "/" else links)


def long_copies(target):
    """Only "next" leads from page to page."""
    if target == "/":
        return article(target, ["/en/1", "/more"])
    if target == "/more":
        return article(target, ["/de/1"])
    (number,) = numbers(target)
    return article(number, [str(number + 1)] * (number < 700))


def long_pager_of_bare_lists(target):
    if "post" in target:
        return article(target)
    number = numbers(target + " 0")[0]
    return page([f"/post/{number}", *[f"/page/{number + 1}"] * (number < 599)])


def long_pager_of_blanks(target):
    number = numbers(target + " 0")[0]
    return page([f"/photo/{number}", *[f"/page/{number + 1}"] * (number < 399)] * ("photo" not in target))


def tree_of_numbers(target):
    number = target.rpartition("/")[2] or "1"
    children = [f'<a href="/tree/{number}{digit}">{digit}</a>' for digit in range(10)] * (len(number) < 4)
    return f'<title>{number}</title><a href="/">top</a>{"".join(children)}'


def articles_behind_two_levels_of_bare_lists(target):
    if target.count("-") == 3:
        return article(target)
    return page([f"{target}-{letter}" for letter in "abcdefghijklmnop"[: 1 if target.count("-") == 2 else 16]])


def known_posts_listed_again(target):
    if target == "/":
        return page(["/page/1"], *(prose(n, 4) for n in range(300)))
    (number,) = numbers(target)
    return page([f"/page/{number + 1}"] * (number < 299), prose(number, 4))


def staging_site(target):
    return article(target, _next_number(target, "/{}")[1], '<meta name="robots" content="noindex">')


def noindex_section(target):
    return staging_site(target) if target != "/" else article(target, ["/1"])


def canonical_to_the_home_page(target):
    return article(target, _next_number(target, "/{}")[1], '<link rel="canonical" href="/">')


LARGE = {  # how many pages each has, and how many of them are indexable
    forum: (600, 600),
    daily_pages: (801, 801),
    daily_weather: (801, 801),
    catalogue: (401, 401),
    catalogue_in_a_category: (401, 401),
    gallery: (401, 401),
    gallery_by_query: (401, 401),
    manual_in_40_versions: (521, 521),
    versions_times_languages: (1081, 1081),
    long_copies: (1402, 1402),
    long_pager_of_bare_lists: (1200, 1200),
    long_pager_of_blanks: (800, 800),
    tree_of_numbers: (1111, 1111),
    articles_behind_two_levels_of_bare_lists: (529, 529),
    known_posts_listed_again: (300, 300),
    staging_site: (401, 0),
    noindex_section: (401, 1),
    canonical_to_the_home_page: (401, 1),
}
