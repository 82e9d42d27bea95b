"""Writing the usual files of a crawl that has ended.

There is one writer for each pipeline. `write_outputs` runs those that a crawl has.
"""

import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from crawlkit.core import lock
from crawlkit.errors import StorageError
from crawlkit.exporters import graph, jsonl, redirects, summary
from crawlkit.exporters.files import MANIFEST, Manifest, atomic
from crawlkit.exporters.source import StoredCrawl
from crawlkit.options import Options
from crawlkit.options.input_files import InputFiles
from crawlkit.store import database

OutputWriter = Callable[[StoredCrawl], list[Path]]
_Exporters = dict[str, Callable[[StoredCrawl, BinaryIO], None]]  # by the name of the file
_CHANGES = "changes.jsonl"


def write_sitemap(crawl: StoredCrawl) -> list[Path]:
    """Publish the sitemap, unless the one that is there is the better one."""
    if not crawl.options.sitemap:
        return []
    from crawlkit.sitemap.writer import publish

    return publish(crawl)


def write_findings(crawl: StoredCrawl) -> list[Path]:
    """Write the findings, the pages, the redirects, the report and the logs."""
    paths = _export(crawl, write_findings)
    if crawl.options.logs:
        from crawlkit.exporters import logs

        paths += logs.write_all(crawl, sys.stdout)
    return paths


def write_graph(crawl: StoredCrawl) -> list[Path]:
    """Write graph.json."""
    return _export(crawl, write_graph)


def write_summary(crawl: StoredCrawl) -> list[Path]:
    """Write summary.json."""
    return _export(crawl, write_summary)


# By the names that crawl.db has for them, in the order in which they run.
WRITERS: dict[str, OutputWriter] = {
    "sitemap": write_sitemap,  # first, since the other files tell what became of it
    "checks": write_findings,
    "graph": write_graph,  # after the report, so that their peaks of memory do not add up
    "summary": write_summary,  # last, so that whoever waits for it finds the others
}
ALL_WRITERS = tuple(WRITERS.values())


def write_outputs(crawl: StoredCrawl, writers: Collection[OutputWriter], keep_others: bool = False) -> list[Path]:
    """Run the writers in their order, and return the paths of what they wrote.

    An earlier crawl's outputs that these do not replace are removed, unless `keep_others`. The sitemap and the logs
    may go to another disk, so a writer's `StorageError` is raised only after the others have run.
    """
    chosen = {name: writer for name, writer in WRITERS.items() if writer in writers}
    if sorted(chosen) != crawl.database.get("outputs"):
        crawl.database.set(outputs=sorted(chosen))
    written: dict[OutputWriter, list[Path]] = {}
    errors = []
    for writer in chosen.values():
        try:
            written[writer] = writer(crawl)
        except StorageError as error:
            errors.append(error)
            crawl.database.set(exit_code=error.exit_code)
    files = [crawl.folder / name for name in file_names(crawl.options, writers) if _is_due(crawl, name)]
    if keep_others:
        Manifest(crawl.folder).add("outputs", files)
    else:
        Manifest(crawl.folder).replace("outputs", files, keep=InputFiles(crawl.options))
    if errors:
        raise errors[0]
    return files + [path for paths in reversed(written.values()) for path in paths if path not in files]


def rewrite_outputs(crawl: StoredCrawl) -> list[Path]:
    """Write again the files that the crawl wrote when it ended."""
    held = lock.lock_folder(crawl.folder)
    try:
        return write_outputs(crawl, writers_of(crawl), keep_others=True)
    finally:
        held.release()


def writers_of(crawl: StoredCrawl) -> list[OutputWriter]:
    """Return the writers that ran when the crawl ended, or all of them if it was killed before that."""
    return [WRITERS[name] for name in crawl.database.get("outputs", WRITERS)]


def file_names(options: Options, writers: Collection[OutputWriter]) -> list[str]:
    """Name the files that the writers put into the output folder, the sitemap and the logs aside."""
    return [name for writer in ALL_WRITERS if writer in writers for name in _exporters(options, writer)]


def protect_inputs(options: Options, out: Path, writers: Collection[OutputWriter] = ALL_WRITERS) -> None:
    """Raise `OptionError` if the writers would overwrite, move or remove an input."""
    inputs = InputFiles(options)
    if not inputs:
        return
    inputs.protect_from((out / name for name in names_in_out(options, writers)), "out")
    if write_sitemap in writers:
        from crawlkit.sitemap.folder import sitemap_files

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


def _exporters(options: Options, writer: OutputWriter) -> _Exporters:
    exporters: _Exporters = {}
    if writer is write_findings:
        exporters["findings.jsonl"] = jsonl.write_findings
        exporters["pages.jsonl"] = jsonl.write_pages
        exporters["redirects.csv"] = redirects.write
        if options.content:
            from crawlkit.exporters import content

            exporters["content.jsonl"] = content.write_content
            exporters[_CHANGES] = content.write_changes
        if options.report:
            from crawlkit.exporters import html

            exporters["report.html"] = html.write
    elif writer is write_graph and options.graph:
        exporters["graph.json"] = graph.write
    elif writer is write_summary:
        exporters["summary.json"] = summary.write
    return exporters


def _is_due(crawl: StoredCrawl, name: str) -> bool:
    """Tell whether a crawl has one of the files that its options allow. Changes need a crawl before it."""
    return name != _CHANGES or bool(crawl.database.get("has_changes"))


def _export(crawl: StoredCrawl, writer: OutputWriter) -> list[Path]:
    paths = []
    for name, export in _exporters(crawl.options, writer).items():
        if not _is_due(crawl, name):
            continue
        paths.append(crawl.folder / name)
        with atomic(crawl.folder / name) as file:
            export(crawl.masked, file)
    return paths
