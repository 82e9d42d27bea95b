"""Refusing a run whose outputs would replace a file that the crawl reads."""

from collections.abc import Collection, Iterator
from pathlib import Path

from crawlkit.core.outputs import ALL_WRITERS, OutputWriter, file_names, write_findings, write_sitemap
from crawlkit.exporters.files import MANIFEST
from crawlkit.options import Options
from crawlkit.options.input_files import InputFiles
from crawlkit.sitemap.folder import sitemap_files as sitemap_files  # UNTIL-PATCHED
from crawlkit.store import database, lock


def protect_inputs(options: Options, out: Path, writers: Collection[OutputWriter] = ALL_WRITERS) -> None:
    """Raise `OptionError` if the writers would overwrite, move or remove an input."""
    inputs = InputFiles(options)
    if not inputs:
        return
    inputs.protect_from((out / name for name in names_in_out(options, writers)), "out")
    if write_sitemap in writers:
        inputs.protect_from(sitemap_files(options, out), "out" if options.sitemap is True else "sitemap")
    if write_findings in writers and options.logs:
        from crawlkit.exporters import logs

        inputs.protect_from(logs.replaced_files(options, out), "log_dir")
    if options.external_cache:
        inputs.protect_from([Path(options.external_cache)], "external_cache")


def names_in_out(options: Options, writers: Collection[OutputWriter] = ALL_WRITERS) -> Iterator[str]:
    """Name the files that a crawl writes into `out`, its sitemap and logs aside."""
    yield from (MANIFEST, lock.NAME)
    for name in (database.NAME, database.PREVIOUS_NAME):
        yield from (name + suffix for suffix in database.SUFFIXES)
    yield from file_names(options, writers)
