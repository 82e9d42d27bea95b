"""Getting a session, and getting it back without the link that ended it."""

from collections.abc import Iterable
from typing import Any

from scrapy.crawler import Crawler

from crawlkit.downloadermiddlewares.session.culprits import patterns_of
from crawlkit.downloadermiddlewares.session.sign_in import load_cookies, send_form
from crawlkit.downloadermiddlewares.session.visits import SessionError, Visit, Visits
from crawlkit.downloadermiddlewares.session.witnesses import SessionState, Witness, Witnesses
from crawlkit.options.cookies_file import read_cookies_file
from crawlkit.services.actions import Actions
from crawlkit.services.notices import Notices
from crawlkit.services.plan import plan_of
from crawlkit.services.record import Record
from crawlkit.services.registry import shared

_MOST_SIGN_INS_IN_VAIN = 5  # more could lock the account


class Session:
    """The fact `session` in crawl.db keeps the main witness, the culprits and the suspects for `resume`."""

    def __init__(self, crawler: Crawler, visits: Visits) -> None:
        self._plan, self._visits = plan_of(crawler), visits
        self._actions, self._notices = shared(crawler, Actions), shared(crawler, Notices)
        self._record = shared(crawler, Record) if self._plan.is_crawl else None
        self.witnesses = Witnesses(visits, self._plan.options.has_cookies)
        self._culprits: list[str] = []
        self._suspects: list[str] = []  # one of them may have ended the session
        self._landing: Visit | None = None
        self.sign_ins_in_vain = 0  # since an answer was last accepted

    async def carry_on(self) -> None:
        """After the first `sign_in`: take up what an interrupted crawl has left."""
        stored: dict[str, Any] = self._record.writer.database.get("session", {}) if self._record else {}
        self._culprits, self._suspects = stored.get("culprits", []), stored.get("suspects", [])
        self._actions.bar(patterns_of(self._culprits))
        if witness := stored.get("witness"):
            self.witnesses.main = Witness(*witness)
            await self._confirm()
        self._take_landing_as_witness()
        await self._try_suspects(refused_only=())

    async def recover(self, refused: list[str], answered: list[str]) -> None:
        """The suspects are those of the doubtful answers, and the pages that were answered as if all were well."""
        self._suspects = [url for url in dict.fromkeys([*refused, *answered]) if url not in self._plan.options.url]
        self.witnesses.forget_folders()  # the culprit may be among them
        self.save()
        if not self._plan.options.login:
            raise SessionError(f"the session was lost: {self._evidence}; resume with fresh credentials")
        self._notices.add("the session was lost, so the crawl signed in again and asked again for what it had missed")
        await self.sign_in()
        await self._confirm()
        await self._try_suspects(refused_only=refused)

    def save(self) -> None:
        if self._record:
            main = self.witnesses.main
            facts = {"witness": main and list(main), "culprits": self._culprits, "suspects": self._suspects}
            self._record.writer.remember("session", facts)

    @property
    def _evidence(self) -> str:
        assert self.witnesses.main
        return f"{self.witnesses.main.url} no longer answers as it did when signed in"

    async def sign_in(self) -> None:
        options, jar = self._plan.options, self._visits.jar
        if self.sign_ins_in_vain >= _MOST_SIGN_INS_IN_VAIN:
            raise SessionError(f"the session was lost {self.sign_ins_in_vain} times in a row, right after signing in")
        self.sign_ins_in_vain += 1
        for cookie in jar if self._landing else ():  # with what is left of a session, a site may show no form
            cookie.expires = 0
        if options.cookies_file:
            try:
                load_cookies(jar, read_cookies_file(options.cookies_file), self._plan.starts)
            except ValueError as error:
                raise SessionError(f"cookies_file: {error}") from None
        if options.login_url:
            self._landing = await send_form(self._visits, options.login_url, options.login)

    async def _confirm(self) -> None:
        """If a new session does not bring the witness back, it is that page which has changed."""
        if await self.witnesses.ask() is SessionState.LOST:
            evidence = self._evidence
            self.witnesses.main = None
            self._take_landing_as_witness()
            if not self.witnesses.main:
                raise SessionError(f"the credentials give no session: {evidence}")

    def _take_landing_as_witness(self) -> None:
        """Not if it answered the POST itself, or its URL may hold a ticket."""
        page = self._landing
        is_plain = page and page.was_redirected and "?" not in page.url and self._visits.is_on_site(page.url)
        if page and is_plain and (sign := self._visits.good_sign_of(page)):
            self.witnesses.add(page.url, sign, is_plain=True)

    async def _try_suspects(self, refused_only: Iterable[str]) -> None:
        """Each is requested alone, since requests that were under way together cannot be told apart.

        One of `refused_only` is cleared without a check if it now gives a good page.
        """
        while self._suspects:
            url = self._suspects[0]
            visit = await self._visits.check(url, follow=False)
            sign = self._visits.sign_of(url, visit.response) if visit else None
            is_good = visit and url in refused_only and not self.witnesses.doubt(visit.response, sign)
            is_culprit = not is_good and await self.witnesses.ask() is SessionState.LOST
            del self._suspects[0]
            if is_culprit:
                await self._avoid(url)
        self.save()

    async def _avoid(self, url: str) -> None:
        self._culprits.append(url)
        self._actions.bar(patterns_of(self._culprits))
        self.save()
        self._notices.add(f"{url} ends the session, so it is skipped as an action")
        if not self._plan.options.login:
            raise SessionError(
                f"the session was lost: {url} ends it, and is now avoided; resume with fresh credentials"
            )
        self.sign_ins_in_vain = 0
        await self.sign_in()
        await self._confirm()
