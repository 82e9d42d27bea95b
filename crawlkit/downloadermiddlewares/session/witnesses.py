"""Pages that were good. Asking for one again shows whether the session is as it was."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from scrapy.http import Response

from crawlkit.downloadermiddlewares.session.visits import Visits
from crawlkit.links import urls
from crawlkit.parsing.session_signs import Sign

_MOST_FOLDERS = 200


class Witness(NamedTuple):
    url: str
    sign: int  # the `Sign` that it showed


class SessionState(Enum):
    ALIVE = auto()  # or the site would not say
    RENEWED = auto()  # it was lost, and is back
    LOST = auto()


class Witnesses:
    """`main` is the first good page, or the first with a sign-out link. It may be public, so folders have one too."""

    def __init__(self, visits: Visits, has_cookies: bool) -> None:
        self._visits, self._has_cookies = visits, has_cookies
        self.main: Witness | None = None
        self._by_folder: dict[str, Witness] = {}

    def doubt(self, response: Response, sign: Sign | None) -> bool:
        """Whether the answer may be a visitor's. Without its cookie, a private page can be a 404 or any redirect."""
        if sign is None:
            return self._has_cookies and 300 <= response.status < 500 and response.status not in (304, 408, 429)
        return sign is Sign.REFUSED or (self.main is not None and sign < self.main.sign)

    def add(self, url: str, sign: Sign, is_plain: bool) -> None:
        """`is_plain` says that there is no reason to think that asking for it again does anything."""
        if self.main is None or (is_plain and self.main.sign < sign is Sign.SIGN_OUT_LINK):
            self.main = Witness(url, sign)
        elif is_plain and len(self._by_folder) < _MOST_FOLDERS and url != self.main.url:
            self._by_folder.setdefault(_top_folder(url), Witness(url, sign))

    def forget_folders(self) -> None:
        self._by_folder.clear()

    async def ask(self, refused: Iterable[str] = ()) -> SessionState:
        """`refused` has URLs that turned us away, whose neighbours are asked too. One that fails becomes `main`."""
        latest = next(reversed(self._by_folder.values()), None)
        neighbours = (self._by_folder.get(_top_folder(url), latest) for url in refused)
        for witness in filter(None, dict.fromkeys([self.main, *neighbours])):
            state = await self._ask(witness)
            if (
                state is SessionState.LOST and await self._ask(witness) is SessionState.LOST
            ):  # one odd answer ends no crawl
                self.main = witness
                return SessionState.LOST
            if state is not SessionState.ALIVE:
                return SessionState.RENEWED
        return SessionState.ALIVE

    async def _ask(self, witness: Witness) -> SessionState:
        visit = await self._visits.check(witness.url)
        if visit is None:
            return SessionState.ALIVE
        sign = self._visits.sign_of(visit.url, visit.response)
        if sign is None or sign < witness.sign or visit.url != witness.url:
            return SessionState.LOST
        return SessionState.RENEWED if visit.was_redirected else SessionState.ALIVE


def _top_folder(url: str) -> str:
    folder, slash, _ = urls.path(url)[1:].partition("/")
    return urls.site(url) + (f"/{folder}" if slash else "")
