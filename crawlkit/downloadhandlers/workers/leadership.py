"""Being the only lead of a crawl: a key that names its holder, and lapses soon after the holder dies."""

import secrets
import time
from contextlib import suppress
from threading import Lock
from typing import Self

from crawlkit.downloadhandlers.workers.server import BEAT, LEASE, TROUBLE, Server
from crawlkit.errors import OptionError
from crawlkit.options import Options

# A resumed lead needs none of the old keys, so those of a crawl that was killed may lapse too.
KEYS_KEPT_SECONDS = 3600

# The value is the holder's token and a count, so that others can see it beat. Returns a rival's value.
_HOLD = """
local holder = redis.call('GET', KEYS[1])
if holder and holder:sub(1, #ARGV[1]) ~= ARGV[1] then return holder end
redis.call('SET', KEYS[1], ARGV[1] .. ARGV[2], 'PX', ARGV[3])
for i = 2, #KEYS do redis.call('EXPIRE', KEYS[i], ARGV[4]) end
"""
_RELEASE = """
local holder = redis.call('GET', KEYS[1])
if holder and holder:sub(1, #ARGV[1]) ~= ARGV[1] then return end
redis.call('DEL', unpack(KEYS))
if ARGV[2] then redis.call('PUBLISH', ARGV[2], '') end
"""


class Leadership:
    def __init__(self, options: Options) -> None:
        server = self.server = Server(options)
        self.is_lost = False
        self._keys = [server.lead, server.briefing, server.tasks, server.answers]
        self._token, self._beats = secrets.token_hex(8) + ":", 0
        self._lock, self._released = Lock(), False  # a last beat must not bring the key back

    @classmethod
    def take(cls, options: Options) -> Self:
        """Wait out a lead that has died, and refuse to stand beside one that lives."""
        self = cls(options)
        try:
            first = rival = self._hold()
            deadline = time.monotonic() + 2 * LEASE
            while rival and rival == first and time.monotonic() < deadline:
                time.sleep(BEAT / 5)
                rival = self._hold()
        except TROUBLE as error:
            raise self.server.failure(error) from None
        finally:
            self.server.blocking.close()
        if rival:
            raise OptionError(
                f"crawl_id: {options.crawl_id!r} has a lead already; leave out url to join it, or choose another name"
            )
        return self

    def beat(self) -> None:
        with self._lock:
            if not self._released and self._hold():
                self.is_lost = True

    def withdraw(self) -> None:
        """The crawl will not start after all. Workers go on waiting for one."""
        self._release(self._keys[:1])

    def end_crawl(self) -> None:
        """Remove the crawl's keys, and send its workers home."""
        self._release(self._keys, self.server.end_channel)

    def _hold(self) -> bytes | None:
        self._beats += 1
        arguments = self._token, self._beats, int(LEASE * 1000), KEYS_KEPT_SECONDS
        rival: bytes | None = self.server.blocking.eval(_HOLD, len(self._keys), *self._keys, *arguments)
        return rival

    def _release(self, keys: list[str], *channel: str) -> None:
        with self._lock, suppress(*TROUBLE):
            self._released = True
            self.server.blocking.eval(_RELEASE, len(keys), *keys, self._token, *channel)
        self.server.blocking.close()
