"""Holding requests until the crawl is signed in, and keeping the session from other sites."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlkit import urls
from crawlkit.auth.session_requests import SessionError
from crawlkit.auth.start import is_turned_away, look_ahead
from crawlkit.core.finish_reasons import SESSION_LOST, SIGN_IN_FAILED
from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.engine.stopping import StoppedError
from crawlkit.parsing.session_signs import Sign

_OTHER_SITES = "crawlkit-other-sites"  # a cookie jar
_LOOKED_AHEAD = "_crawlkit_looked_ahead"  # a key of `Request.meta`


class SessionMiddleware(SiteComponent):
    """Signs in before the first request, and stops the crawl if its start URL shows that this has failed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        plan = self._plan = self._crawl.plan
        if not plan.options.has_site_credentials:
            raise NotConfigured
        self._stopper = self._crawl.stopper
        self._notices = self._crawl.notices
        self._session = self._crawl.session
        self._failure_reason = SESSION_LOST if plan.resuming else SIGN_IN_FAILED
        self._opening: asyncio.Task[None] | None = None
        self._is_open = asyncio.Event()
        self._stopper.cleanups.callback(lambda: self._opening and self._opening.cancel())
        if plan.options.keeps_session and crawler.settings.getbool("HTTPCACHE_ENABLED"):
            self._notices.add("the HTTP cache is not used, since it would store the session's cookies")

    async def process_request(self, request: Request) -> None:
        if meta.SESSION in request.meta or not (url := urls.identity(request.url)):
            return
        if not self._is_open.is_set():
            self._opening = self._opening or asyncio.create_task(self._open())
            with self._stopper.interruptible():
                await self._is_open.wait()
        if self._plan.options.keeps_session:
            request.meta["dont_cache"] = True
            queued = meta.queued_of(request)
            if not (self._session.client.is_on_site(url) or (queued and queued.start in self._plan.options.url)):
                request.meta.setdefault("cookiejar", _OTHER_SITES)
            elif request.meta.get("cookiejar") == _OTHER_SITES:  # a redirect has copied it
                del request.meta["cookiejar"]

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        queued = meta.queued_of(request)
        client = self._session.client
        if not (queued and queued.start) or _LOOKED_AHEAD in request.meta:
            return response
        sign = client.sign_of(queued.url, response)
        if not is_turned_away(self._plan, queued, response, sign):
            if sign is Sign.PASSWORD_FIELD and queued.url in self._plan.options.url:
                self._notices.add(f"{queued.url} asks for a password, so the crawl may not be signed in")
            return response
        if "cached" in response.flags:
            return request.replace(meta=request.meta | {"dont_cache": True}, dont_filter=True)
        try:
            with self._stopper.interruptible():
                await look_ahead(client, queued, response)
        except SessionError as error:
            self._session.fail(self._failure_reason, str(error))
            raise StoppedError from None
        return request.replace(meta=request.meta | {_LOOKED_AHEAD: True}, dont_filter=True)

    async def _open(self) -> None:
        try:
            await self._session.open()
        except SessionError as error:
            self._session.fail(self._failure_reason, str(error))
        except StoppedError:
            pass
        except Exception as error:
            self._stopper.stop("error", error)
        else:
            self._is_open.set()
