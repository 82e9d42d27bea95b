"""Taking an output folder for a crawl: locking it, and keeping the crawl before it."""

import os
from pathlib import Path

from crawlkit import __version__
from crawlkit.core.ending import now
from crawlkit.core.lock import FolderInUseError, lock_folder
from crawlkit.core.outputs import protect_inputs
from crawlkit.core.plan import Plan
from crawlkit.core.privacy import make_private, needs_privacy
from crawlkit.errors import OptionError
from crawlkit.exporters.files import remove_temporary_files
from crawlkit.store import database as db
from crawlkit.store.database import Database, State, as_storage_error
from crawlkit.store.opening import create_database, open_database


class Workspace:
    """A locked folder with its database open for writing."""

    def __init__(self, plan: Plan) -> None:
        """Take the plan's folder.

        If the folder is the default one and is in use, the first free `<folder>-<other name>` is taken.
        """
        self.folder = usual = plan.folder
        names = iter(() if plan.options.out or plan.resuming else plan.other_folders)
        while True:
            protect_inputs(plan.options, self.folder)
            try:
                self._lock = lock_folder(self.folder)
                break
            except FolderInUseError:
                if (name := next(names, None)) is None:
                    raise
                self.folder = usual.with_name(f"{usual.name}-{name}")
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
            remove_temporary_files(self.folder)
            if plan.resuming:
                database = open_database(path)
                database.set(**facts)
            else:
                self._keep_last_good(path)
                first = next(iter(plan.starts), "")
                database = create_database(
                    path, facts | {"base_url": first, "started_at": now(), "version": __version__}
                )
            if needs_privacy(plan):
                make_private(self.folder, plan.options)
        database.start_writing()
        return database

    def _keep_last_good(self, path: Path) -> None:
        if not path.exists():
            return
        with open_database(path) as last:
            finished = last.get("state") == State.FINISHED
            if not last.stop_writing() and finished:
                raise OptionError(f"out: {path} is open in another program, or its disk is full")
        if finished:
            db.remove(self.folder / db.PREVIOUS_NAME)
            path.replace(self.folder / db.PREVIOUS_NAME)
