"""The lock that keeps two crawls out of one folder. The system frees it when its process dies."""

import errno
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from crawlkit.errors import OptionError, StorageError

NAME = ".crawlkit.lock"


class FolderInUseError(OptionError):
    """Another crawl holds the folder's lock."""


def lock_folder(folder: Path) -> BaseFileLock:
    """Make the folder if need be, and lock it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / NAME, thread_local=False)
        lock.acquire(blocking=False)
    except Timeout:
        raise FolderInUseError(f"out: {folder} is in use by another crawl") from None
    except OSError as error:
        kind = StorageError if error.errno in (errno.ENOSPC, errno.EDQUOT) else OptionError
        cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise kind(f"out: cannot write to {folder}: {cause}") from None
    return lock
