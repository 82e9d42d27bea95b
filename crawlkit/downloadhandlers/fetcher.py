"""Where a request finally goes: to a folder or to the network."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from crawlkit import urls
from crawlkit.auth.credentials import Credentials, trusted_origins
from crawlkit.downloadhandlers.curl.client import Client
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.inputs.folder import Folder
from crawlkit.inputs.kinds import input_of
from crawlkit.options import Options
from crawlkit.options.addresses import fixed_addresses

_STARTS_LOOKED_UP = 200


class Fetcher:
    """Answers a request from the folder, if there is one for its URL, and else through libcurl."""

    def __init__(self, options: Options, starts: Sequence[str]) -> None:
        self.client = Client(
            verify_tls=options.verify_tls,
            ca_file=options.ca_file,
            ca_dir=options.ca_dir,
            bind=options.bind,
            private_hosts=bool(options.private_hosts),
            http2=options.http2,
            proxy=options.proxy,
            resolve=fixed_addresses(options.resolve),
            client_cert=options.client_cert,
            client_key=options.client_key,
            client_cert_origins={origin for url in starts if options.client_cert for origin in trusted_origins(url)},
        )
        host = input_of(options).host(starts[0]) if starts else None
        self.folder = Folder(host, options.check_external) if host else None
        # Only a shared crawl adds them here, after a request has been through Redis.
        self._credentials = options.redis_url and Credentials(
            starts, options.headers, options.auth, options.cookies, options.host_headers
        )
        self._origins = list(dict.fromkeys(urls.origin(url) + "/" for url in starts))
        self._undecided = options.private_hosts is None
        self._deciding: asyncio.Task[None] | None = None

    async def fetch(self, request: FetchRequest) -> FetchResponse:
        if self.folder and self.folder.serves(request.url):
            return self.folder.answer(request)
        if self._undecided:
            self._deciding = self._deciding or asyncio.create_task(self._decide_on_private_hosts())
            await asyncio.shield(self._deciding)
        if self._credentials:
            request = replace(request, headers=self._credentials.apply(request.url, request.headers))
        return await self.client.fetch(request)

    def close(self) -> None:
        if self._deciding:
            self._deciding.cancel()
        self.client.close()

    async def _decide_on_private_hosts(self) -> None:
        """Allow private hosts if a start URL is on one, which is what `private_hosts=auto` means."""
        looked_up = self._origins[:_STARTS_LOOKED_UP]
        others = self._origins[_STARTS_LOOKED_UP:]
        found = await asyncio.gather(*map(self._is_private, looked_up))
        found += [await self.client.is_private(url, by_spelling=True) for url in others]
        self.client.private_hosts = any(found)
        self._undecided = False

    async def _is_private(self, url: str) -> bool:
        # A folder's host is never contacted, so it is not looked up either.
        return await self.client.is_private(url, by_spelling=bool(self.folder and self.folder.serves(url)))
