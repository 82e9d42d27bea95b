"""`crawlkit check`: a crawl of Markdown and HTML files where they are, with each fault as `file:line`."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from crawlkit.cli import crawl
from crawlkit.errors import OptionError
from crawlkit.options import DECLARED, Options, resolve
from crawlkit.options.files import REPOSITORY_URL
from crawlkit.options.flags import add_common_flags, add_flags, parse_flags
from crawlkit.text import counted, printable

if TYPE_CHECKING:
    from crawlkit.exporters.source import StoredCrawl

_EXAMPLES = """examples:
  crawlkit check README.md docs
  crawlkit check . --check-external --external-cache links.db
  crawlkit check docs --out crawls/docs; crawlkit fix crawls/docs

exit codes:
  0 no fault, 1 a fault (--fail-on says which kinds are), 2 bad usage, 3 did not finish"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "crawlkit check PATH ... [options]"
    parser.epilog = _EXAMPLES
    add_common_flags(parser, "check")
    add_flags(parser, positional="files")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args = argparse.Namespace()
    args.options = parse_flags(words, parser, args, positional="files")
    return args


def run(args: argparse.Namespace) -> int:
    options = resolve(args.options, need_url=False)
    if not options.files:
        raise OptionError("name the files or folders to check, as in `crawlkit check README.md docs`")
    if options.out:
        return _check(args, options, options.out_folder())
    keeps_logs = options.log_dir or "console" in options.log_formats
    for name, option in DECLARED.items():
        if option.needs_out and getattr(options, name) and not (name == "logs" and keeps_logs):
            raise OptionError(f"{name}: it needs --out, without which `check` keeps no folder")
    with TemporaryDirectory(prefix="crawlkit-") as folder:
        args.options |= {"out": folder, "graph": False, "report": False}
        return _check(args, options, Path(folder))


def _check(args: argparse.Namespace, options: Options, out: Path) -> int:
    from crawlkit.core.ending import open_source
    from crawlkit.store.database import NAME

    args.options["quiet"] = True
    code = crawl.run(args)
    if code == OptionError.exit_code or not (out / NAME).exists():
        return code
    source = open_source(out)
    with source.database:
        lines = sorted(set(_fault_lines(source)))
        for *_, line in lines:
            print(printable(line))
        if not options.quiet:
            print(*map(printable, _closing_lines(source, len(lines))), sep="\n", file=sys.stderr)
    return code


def _fault_lines(source: "StoredCrawl") -> Iterator[tuple[str, int, int, str]]:
    """File, line and column, to sort by, and the text. What the baseline has is left out."""
    from crawlkit.exporters.places import EditPlaces
    from crawlkit.gate.gate import Gate, Verdict

    gate = Gate(source)
    places = EditPlaces(source)
    for verdict, label in ((Verdict.FAILING, ""), (Verdict.OTHER, "warning: ")):
        for finding_id, finding in gate.with_verdict(verdict):
            for place in places.of_finding(gate, finding_id, finding):
                if place.is_known:
                    continue
                column = f":{place.column}" if place.column else ""
                message = place.message
                if finding.internal:
                    message = message.replace("HTTP 404 Not Found", "no such file")
                text = f"{place}{column}: {label}{finding.kind} {finding.url}: {message}"
                yield str(place.file), place.line or 0, place.column or 0, _as_paths(text)


def _closing_lines(source: "StoredCrawl", shown: int) -> Iterator[str]:
    from crawlkit.exporters.unchecked import named_hosts
    from crawlkit.gate.gate import Gate, Verdict, why_unfinished
    from crawlkit.inputs.repository import pages_under

    yield from (f"Note: {notice}" for notice in source.database.notices())
    if unfinished := why_unfinished(source):
        yield f"The check did not finish: {unfinished}"
    parts = [
        f"{counted(shown, 'finding')} in {counted(len(set(pages_under(map(Path, source.options.files)))), 'file')}"
    ]
    known = Gate(source).total(Verdict.KNOWN)
    ignored = sum(source.database.get("ignored_counts", {}).values())
    parts += [f"{known:,} known from the baseline"] if known else []
    parts += [f"{ignored:,} ignored"] if ignored else []
    for reason, count in source.results.count_by_reason().items():
        hint = " (--check-external checks them)" if reason == "external" else ""
        if reason == "robots":
            hint = f" ({named_hosts(source)})"
        parts.append(f"{counted(count, 'URL')} not checked: {reason}{hint}")
    parts += [f"{counted(pending, 'URL')} left unchecked"] if (pending := source.results.pending_count()) else []
    yield "; ".join(parts)


def _as_paths(text: str) -> str:
    return text.replace(REPOSITORY_URL, "").replace("..%2F", "../")
