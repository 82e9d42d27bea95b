"""Keeping what a crawl with credentials has seen from the machine's other users."""

import os
import stat
from pathlib import Path

from crawlkit.core.outputs import names_in_out
from crawlkit.core.plan import Plan
from crawlkit.exporters import logs
from crawlkit.exporters.files import Manifest
from crawlkit.options import Options
from crawlkit.sitemap.folder import OTHER_HOSTS, sitemap_files
from crawlkit.text.masking import has_secret


def needs_privacy(plan: Plan) -> bool:
    return plan.options.has_credentials or any(map(has_secret, plan.starts))


def make_private(folder: Path, options: Options) -> None:
    """Take every right from the group and from others. Raises `OSError`.

    A folder that also holds the user's own files, as a project or a web root does, stays open. There only the
    crawl's files are closed, and what is written beside crawl.db later takes after it.
    """
    own = {*(folder / name for name in names_in_out(options)), *Manifest(folder).files("outputs")}
    if options.logs and not options.log_dir:
        own.add(folder / logs.FOLDER)
    for path in own:
        if path.exists() and not path.is_symlink():
            _close(path)
    names = {logs.FOLDER, OTHER_HOSTS, *(path.name for path in (*own, *sitemap_files(options, folder)))}
    if all(path.name in names for path in folder.iterdir()):
        _close(folder)


def _close(path: Path) -> None:
    status = path.stat()
    if os.name == "posix" and status.st_uid == os.geteuid():  # a volume that is mounted may be another user's
        path.chmod(stat.S_IMODE(status.st_mode) & ~(stat.S_IRWXG | stat.S_IRWXO))
