"""What a crawl is to do, from its arguments, its settings and what is stored. Making a plan changes nothing."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from crawlkit.errors import OptionError
from crawlkit.options import Options, resolve
from crawlkit.options.fields import PREVIOUS

if TYPE_CHECKING:
    from crawlkit.inputs.kinds import Input


class HandOver(NamedTuple):
    """What the user has seen of a crawl that the loop over files began, and that Scrapy goes on with."""

    notices: frozenset[str] = frozenset()
    seconds: float = 0.0


@dataclass
class Plan:
    """A crawl's options and start URLs, and whether it carries on an earlier run."""

    options: Options
    spider: str = "site"
    job: str | None = None  # scrapyd's name for it
    is_crawl: bool = True  # not under `scrapy fetch`, `shell`, `parse` or `check`, which write nothing
    is_site: bool = True  # false for another project's spider, which only uses some components
    starts: dict[str, str | None] = field(default_factory=dict)  # URL -> where it should redirect to
    spellings: dict[str, str] = field(default_factory=dict)  # URL of `urls_file` -> how it is written there
    moved: dict[str, str] = field(default_factory=dict)  # start URL -> where its redirects are known to end
    resuming: bool = False
    notice: str | None = None
    needs_bodies: bool = False  # a user's code looks at responses, so a stored or remote reading will not do
    needs_only_changes: bool = False  # the only such code is `on_page`, with `changed_only`
    other_folders: Iterable[str] = ()  # names to try if the default folder is in use
    hand_over: HandOver = field(default_factory=HandOver)

    @property
    def first_start(self) -> str | None:
        return next(iter(self.starts), None)

    @property
    def folder(self) -> Path:
        """Where the outputs go."""
        return self.options.out_folder(self.job, self.first_start, self.spider)

    @cached_property
    def input(self) -> Input:
        from crawlkit.inputs.kinds import input_of

        return input_of(self.options)


def plan_crawl(
    arguments: Mapping[str, Any], settings: Mapping[str, Any], spider: str = "site", job: str | None = None
) -> Plan:
    """Plan the crawl of a site. `settings` are those that begin with `CRAWLKIT_`. Raises `OptionError`."""
    from crawlkit.inputs.kinds import input_of

    plan = Plan(resolve(arguments, settings), spider, job, other_folders=[job] if job else ())
    plan.starts, plan.spellings = input_of(plan.options).starts()
    if plan.options.resume:
        _resume(plan, arguments, settings)
    _check_baseline(plan.options)
    _check_output_folders(plan.options)
    return plan


def _resume(plan: Plan, arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
    """Take the options and the start URLs of the crawl that is in the plan's folder."""
    from crawlkit.inputs.kinds import input_of
    from crawlkit.store import database as db
    from crawlkit.store.database import State
    from crawlkit.store.opening import open_database
    from crawlkit.store.reader import CrawlReader

    folder = plan.folder
    if not (folder / db.NAME).exists():
        if not plan.starts:
            raise OptionError(f"resume: there is no crawl in {folder} to carry on")
        plan.options = resolve({**arguments, "resume": False}, settings)
        plan.notice = f"there is no crawl in {folder} to resume, so a new one starts"
        return
    with open_database(folder) as database:
        stored_options = database.get("options")
        plan.options = resolve(arguments, settings, stored=stored_options)
        stored_starts = CrawlReader(database).starts()
        state = database.get("state")
        # Where no start URL answered, there is nothing to carry on, and a new try is what is wanted.
        plan.resuming = bool(stored_starts) and state != State.FAILED
        if plan.resuming:
            plan.moved = database.get("moved", {})
    if stored_starts:
        plan.starts = dict.fromkeys(plan.options.url) | stored_starts
    else:
        plan.starts, plan.spellings = input_of(plan.options).starts()
    before = Options.from_stored(stored_options)
    allows_the_same = (before.visit, before.read_only) == (plan.options.visit, plan.options.read_only)
    if state == State.FINISHED and allows_the_same:
        plan.notice = f"the crawl in {folder} had finished; leave out resume to crawl the site anew"


def _check_baseline(options: Options) -> None:
    """Refuse a baseline that cannot be used, now and not when the crawl has ended."""
    from crawlkit.gate.baseline_file import is_baseline_file
    from crawlkit.store.database import State
    from crawlkit.store.opening import open_database

    if not options.baseline or options.baseline == PREVIOUS or is_baseline_file(Path(options.baseline)):
        return
    try:
        with open_database(Path(options.baseline)) as baseline:
            if baseline.get("state") == State.RUNNING and not options.resume:
                raise OptionError(f"the crawl in {options.baseline} has not ended")
    except OptionError as error:
        raise OptionError(f"baseline: {error}") from None


def _check_output_folders(options: Options) -> None:
    """Refuse a folder that cannot be written to, now and not when the crawl has ended."""
    sitemap = str(Path(options.sitemap).parent) if isinstance(options.sitemap, str) else None
    for name, folder in (("sitemap", sitemap), ("log_dir", options.log_dir)):
        if folder:
            path = Path(folder).absolute()
            nearest = next(each for each in (path, *path.parents) if each.exists())
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                raise OptionError(f"{name}: cannot write to {folder}")
