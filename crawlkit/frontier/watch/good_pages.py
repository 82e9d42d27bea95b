"""The pages of a host that were good. Asking for one again shows whether the host still answers as it did."""

from collections import deque
from collections.abc import Container
from os.path import commonprefix
from string import digits
from typing import Any, NamedTuple, Self

from crawlkit import urls
from crawlkit.frontier.watch.attempt import Attempt, Shown
from crawlkit.parsing.session_signs import Sign

_LATEST = 3  # kept for each folder, since any one page may be deleted meanwhile
_MOST_FOLDERS = 200


class GoodPage(NamedTuple):
    """A URL that gave a 2xx, and what it showed."""

    url: str
    shows: Shown | None = None
    sign: Sign | None = None
    request: Any = None

    @classmethod
    def of(cls, attempt: Attempt) -> Self:
        return cls(attempt.url, attempt.shows, attempt.sign, attempt.request)

    def is_confirmed_by(self, attempt: Attempt, in_doubt: Container[Shown]) -> bool:
        """Tell whether it answers as it did. Its text may have changed, but not to one of those that are in doubt."""
        if not attempt.is_success:
            return False
        if self.shows is not None and attempt.shows != self.shows and attempt.shows in in_doubt:
            return False
        return self.sign is None or (attempt.sign is not None and attempt.sign >= self.sign)


class GoodPages:
    """Keeps some for each top folder, since one application on a host can be down, or private, while others are not."""

    def __init__(self) -> None:
        self.are_pages = False  # files are used only until there is a page, since they outlast their application
        self.has_cookies = False  # whether the session is one of cookies
        self.first: GoodPage | None = None  # the first page, which is the least likely to go
        self.main: GoodPage | None = None  # of a session: its first page, or the first with a sign-out link
        self._latest: dict[str, deque[GoodPage]] = {}
        self._early: dict[str, GoodPage] = {}  # a session's first of each kind. A later one may be a visitor's version

    def __bool__(self) -> bool:
        return bool(self._latest or self.main)

    def add(self, good_page: GoodPage, is_page: bool) -> None:
        if is_page != self.are_pages:
            if self.are_pages:
                return
            self.are_pages = True
            self.first = good_page
            self._latest.clear()
        folder = _top_folder(good_page.url)
        latest = self._latest[folder] = self._latest.pop(folder, deque(maxlen=_LATEST))
        latest.appendleft(good_page)
        if len(self._latest) > _MOST_FOLDERS:
            del self._latest[next(iter(self._latest))]
        if good_page.sign is not None:
            self._add_to_session(good_page)

    def forget(self, good_page: GoodPage) -> None:
        """Stop asking for a page that has changed. It may still be asked for the session."""
        latest = self._latest.get(_top_folder(good_page.url))
        if latest and good_page in latest:
            latest.remove(good_page)

    def near(self, url: str, in_doubt: Container[Shown]) -> list[GoodPage]:
        """Return the latest few, those of the URL's own folder first. Any that shows what is in doubt comes last."""
        own = self._latest.get(_top_folder(url), ())
        found = [*own, *(each for latest in reversed(self._latest.values()) if latest is not own for each in latest)]
        trusted = [good_page for good_page in found if good_page.shows not in in_doubt]
        return (trusted or found)[:_LATEST]

    def of_session(self, url: str) -> list[GoodPage]:
        """Return those that must all confirm a session. Without a sign-out link, `main` may be a public page."""
        if self.main is None:
            return []
        if self.main.sign is Sign.SIGN_OUT_LINK:
            return [self.main]
        early = reversed(self._early.values())
        neighbour = max(early, key=lambda each: len(commonprefix([each.url, url])), default=self.main)  # noqa: RUF071
        return [self.main] if neighbour.url == self.main.url else [self.main, neighbour]

    def may_be_signed_out(self, attempt: Attempt) -> bool:
        """Tell whether the session may have ended. Without its cookie, a private page can be a 404 or any redirect."""
        if self.main is None or self.main.sign is None or attempt.status == 304:
            return False
        if attempt.sign is not None:
            return attempt.sign < self.main.sign
        return self.has_cookies and 300 <= attempt.status < 500 and attempt.status not in (408, 429)

    def may_hide_a_loss(self, failed: GoodPage) -> bool:
        """Tell whether a lost session may have gone unnoticed. The first page may be public, and no page has a sign."""
        is_first = self.first is not None and failed.url == self.first.url
        return not is_first and failed.sign is not Sign.SIGN_OUT_LINK

    def _add_to_session(self, good_page: GoodPage) -> None:
        if self.main is None:
            self.main = good_page
        elif "?" not in good_page.url:  # asking again for a URL with a query is more likely to do something
            if good_page.sign is Sign.SIGN_OUT_LINK and self.main.sign is not Sign.SIGN_OUT_LINK:
                self.main = good_page
            elif len(self._early) < _MOST_FOLDERS:
                self._early.setdefault(urls.path(good_page.url).split("/")[1].rstrip(digits), good_page)


def _top_folder(url: str) -> str:
    folder, slash, _ = urls.path(url)[1:].partition("/")
    return folder if slash else ""
