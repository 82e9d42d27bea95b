"""Idle connections, kept for the next request on the same route."""

import asyncio
from collections.abc import Hashable
from time import monotonic

from crawlkit.downloadhandlers.http.connection import Connection

# Under the 5 s after which Apache and Node hang up, so that a request does not cross their goodbye.
IDLE_SECONDS = 4.0
# Half of the 256 open files that macOS allows a process by default.
MAX_IDLE = 128


class Pool:
    def __init__(self) -> None:
        self._by_key: dict[Hashable, list[Connection]] = {}
        self._oldest_first: dict[Connection, tuple[Hashable, float]] = {}
        self._timer: asyncio.TimerHandle | None = None

    def take(self, key: Hashable) -> Connection | None:
        while idle := self._by_key.get(key):
            connection = idle.pop()
            if not idle:
                del self._by_key[key]
            del self._oldest_first[connection]
            if connection.is_quiet():
                return connection
            connection.close()
        return None

    def put(self, key: Hashable, connection: Connection) -> None:
        self._by_key.setdefault(key, []).append(connection)
        self._oldest_first[connection] = key, monotonic() + IDLE_SECONDS
        if len(self._oldest_first) > MAX_IDLE:
            self._drop(next(iter(self._oldest_first)))
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._expire)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        for connection in list(self._oldest_first):
            self._drop(connection)

    def _drop(self, connection: Connection) -> None:
        key, _ = self._oldest_first.pop(connection)
        self._by_key[key].remove(connection)
        if not self._by_key[key]:
            del self._by_key[key]
        connection.close()

    def _expire(self) -> None:
        self._timer = None
        now = monotonic()
        for connection, (_, expiry) in list(self._oldest_first.items()):
            if expiry > now:
                self._timer = asyncio.get_running_loop().call_later(expiry - now, self._expire)
                return
            self._drop(connection)
