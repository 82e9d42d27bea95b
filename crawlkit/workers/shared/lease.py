"""A key that shows a process to be alive, and lapses soon after it dies."""

from contextlib import suppress
from threading import Event, Lock, Thread
from time import monotonic

from redis.exceptions import LockNotOwnedError

from crawlkit.workers.shared.server import BEAT, LEASE, TROUBLE, Server


class Lease:
    """It is redis-py's lock. A thread renews it, since a long parse can hold up the event loop."""

    def __init__(self, server: Server, key: str, token: str, retakes: bool = False) -> None:
        """`retakes`: if the key is gone, it is set again, and the lease is lost only to another process."""
        self._token, self._retakes = token, retakes
        self._lock = server.blocking.lock(key, timeout=LEASE, thread_local=False)
        self._renewing, self._released = Lock(), Event()  # a last renewal must not bring the key back
        self._renewed = monotonic()
        self.is_lost = False

    @property
    def may_have_lapsed(self) -> bool:
        """After a stall, this is known before the thread has asked Redis."""
        return self.is_lost or monotonic() - self._renewed > LEASE - BEAT

    def take(self, wait: float = 0.0) -> bool:
        if not self._lock.acquire(blocking_timeout=wait, token=self._token):
            return False
        self._renewed = monotonic()
        Thread(target=self._keep, name="crawlkit-lease", daemon=True).start()
        return True

    def renew(self) -> None:
        with self._renewing:
            if self._released.is_set():
                return
            began = monotonic()
            try:
                self._lock.reacquire()
            except LockNotOwnedError:
                self.is_lost |= not (self._retakes and self._lock.acquire(blocking=False, token=self._token))
            self._renewed = began

    def release(self) -> None:
        with self._renewing, suppress(*TROUBLE):  # it lapses anyway
            self._released.set()
            self._lock.release()

    def _keep(self) -> None:
        while not self._released.wait(BEAT):
            with suppress(*TROUBLE):  # the event loop meets the same trouble, and deals with it
                self.renew()
