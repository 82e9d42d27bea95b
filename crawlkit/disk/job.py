"""Taking a page from a folder and reading it, in the crawl's own process or in one of the pool."""

from functools import lru_cache
from typing import NamedTuple

from crawlkit.core.responses import outcome_of, unreadable
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.hooks import logged
from crawlkit.inputs.folder import Folder
from crawlkit.inputs.kinds import input_of
from crawlkit.options import Options
from crawlkit.parsing.document import Document, pack
from crawlkit.parsing.reader import Reader
from crawlkit.parsing.scan import Received
from crawlkit.urls.outcomes import REDIRECT_STATUSES, FetchError, Outcome
from crawlkit.workers.trouble import unless_troubled


class FileJob(NamedTuple):
    """A page to take from the folder, and to read."""

    url: str  # in normal form
    request: FetchRequest
    is_internal: bool
    reads_external: bool


FileResult = tuple[Outcome, Document]
Packed = tuple[Outcome, bytes]


def read_file(folder: Folder, reader: Reader, job: FileJob) -> FileResult:
    """Answer a request from the folder, and read the page."""
    try:
        response = folder.answer(job.request)
    except FetchError as error:
        return Outcome(fault=error.kind, error=str(error)), Document()
    page = Received(job.url, response.status, response.headers, response.body, job.request.url)
    outcome = outcome_of(page)
    outcome.seconds = round(response.seconds, 4)
    outcome.size = response.size or 0
    if outcome.fault:
        return outcome, Document()
    if job.is_internal or response.status in REDIRECT_STATUSES:
        with logged("reading the page", job.url):
            return outcome, reader.read(page)
        return unreadable(outcome), Document()
    if job.reads_external and 200 <= response.status < 300 and response.body and not response.partial:
        return outcome, reader.read_external(page)
    return outcome, Document()


def read_files(place: tuple[str, tuple[str, ...], str], reader: Reader, jobs: list[FileJob]) -> list[Packed | None]:
    """Do a batch in a process of the pool. `place` is the options `folder` and `files`, and the first start URL."""
    folder = _folder_at(*place)
    return [unless_troubled(job.url, _read_and_pack, folder, reader, job) for job in jobs]


def _read_and_pack(folder: Folder, reader: Reader, job: FileJob) -> Packed:
    outcome, document = read_file(folder, reader, job)
    return outcome, pack(document)


@lru_cache(maxsize=1)
def _folder_at(folder: str, files: tuple[str, ...], first_start: str) -> Folder:
    host = input_of(Options(folder=folder, files=files)).host(first_start)
    assert host
    return Folder(host)
