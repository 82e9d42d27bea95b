"""Taking an output folder for a crawl: settling its options, locking it, and keeping the crawl before it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crawlkit import __version__
from crawlkit.errors import OptionError
from crawlkit.exporters.files import remove_temporary_files as remove_drafts
from crawlkit.exporters.outputs import now
from crawlkit.options import Options, read_urls_file, resolve
from crawlkit.options.model import PREVIOUS
from crawlkit.store import database as db
from crawlkit.store.database import Database, State, as_storage_error
from crawlkit.store.lock import FolderInUseError, lock_folder
from crawlkit.store.reader import CrawlReader as Evidence


@dataclass
class Plan:
    """What a crawl is to do. Making one changes nothing."""

    options: Options
    starts: dict[str, str | None]  # URL -> where it should redirect to
    folder: Path
    resuming: bool = False
    notice: str | None = None


def make_plan(arguments: Mapping[str, Any], settings: Mapping[str, Any], job: str | None) -> Plan:
    options, notice = resolve(arguments, settings), None
    if options.resume:
        folder = options.out_folder(job, None if options.out or options.url else _first_start(options))
        if (folder / db.NAME).exists():
            return _plan_to_resume(folder, arguments, settings)
        if not (options.url or options.urls_file):
            raise OptionError(f"resume: there is no crawl in {folder} to carry on")
        options = resolve({**arguments, "resume": False}, settings)
        notice = f"there is no crawl in {folder} to resume, so a new one starts"
    starts = _starts(options)
    _check_places(options)
    return Plan(options, starts, options.out_folder(job, next(iter(starts), None)), notice=notice)


class Workspace:
    """A locked folder with its database open for writing."""

    def __init__(self, plan: Plan, other_names: Iterable[str] = ()) -> None:
        """If the folder is the default one and is in use, the first free `<folder>-<other name>` is taken."""
        self.folder, names = plan.folder, iter(() if plan.options.out or plan.resuming else other_names)
        while True:
            try:
                self._lock = lock_folder(self.folder)
                break
            except FolderInUseError:
                if (name := next(names, None)) is None:
                    raise
                self.folder = plan.folder.with_name(f"{plan.folder.name}-{name}")
        try:
            self.database = self._open(plan)
        except BaseException:
            self._lock.release()
            raise

    def close(self) -> None:
        self.database.stop_writing()
        self.database.close()
        self._lock.release()

    def _open(self, plan: Plan) -> Database:
        path = self.folder / db.NAME
        if not os.access(self.folder, os.W_OK):
            raise OptionError(f"out: cannot write to {self.folder}: permission denied")
        facts = {"options": plan.options.stored(), "state": State.RUNNING}
        with as_storage_error(path):
            remove_drafts(self.folder)
            if plan.resuming:
                database = Database.open(path)
                database.set(**facts)
            else:
                self._keep_last_good(path)
                first = next(iter(plan.starts), "")
                database = Database.create(
                    path, facts | {"base_url": first, "started_at": now(), "version": __version__}
                )
        database.start_writing()
        return database

    def _keep_last_good(self, path: Path) -> None:
        if not path.exists():
            return
        with Database.open(path) as last:
            finished = last.get("state") == State.FINISHED
            if not last.stop_writing() and finished:
                raise OptionError(f"out: {path} is open in another program, or its disk is full")
        if finished:
            db.remove(self.folder / db.PREVIOUS_NAME)
            path.replace(self.folder / db.PREVIOUS_NAME)


def _plan_to_resume(folder: Path, arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> Plan:
    with Database.open(folder) as database:
        options = resolve(arguments, settings, stored=database.get("options"))
        stored = Evidence(database).starts()
        state = database.get("state")
    _check_places(options)
    starts = dict.fromkeys(options.url) | stored if stored else _starts(options)
    # Where no start URL answered, there is nothing to carry on, and a new try is what is wanted.
    plan = Plan(options, starts, folder, resuming=bool(stored) and state != State.FAILED)
    if state == State.FINISHED:
        plan.notice = f"the crawl in {folder} had finished; leave out resume to crawl the site anew"
    return plan


def _starts(options: Options) -> dict[str, str | None]:
    starts: dict[str, str | None] = dict.fromkeys(options.url)
    if options.urls_file:
        starts.update(read_urls_file(options.urls_file, next(iter(starts), None)))
        if not starts:
            raise OptionError(f"urls_file: {options.urls_file} holds no URL")
    return starts


def _first_start(options: Options) -> str | None:
    return next(iter(_starts(options)), None)


def _check_places(options: Options) -> None:
    """What is only needed when the crawl ends must not fail only then."""
    if options.baseline and options.baseline != PREVIOUS:
        try:
            with Database.open(Path(options.baseline)) as baseline:
                if baseline.get("state") == State.RUNNING and not options.resume:
                    raise OptionError(f"the crawl in {options.baseline} has not ended")
        except OptionError as error:
            raise OptionError(f"baseline: {error}") from None
    sitemap = str(Path(options.sitemap).parent) if isinstance(options.sitemap, str) else None
    for name, folder in (("sitemap", sitemap), ("log_dir", options.log_dir)):
        if folder:
            nearest = next(
                path for path in (Path(folder).absolute(), *Path(folder).absolute().parents) if path.exists()
            )
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                raise OptionError(f"{name}: cannot write to {folder}")
