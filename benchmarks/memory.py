"""Peak memory on the trees of 111,111 and 1,111,111 URLs, without the time that fetching them takes.

python benchmarks/memory.py
python benchmarks/memory.py --levels 6 --checks all

Each tree's crawl.db is filled in, but for some pages just above the leaves, and the crawl is resumed. Those pages'
links fill the crawl's caches, and the stored responses fill the memory of trap detection.
"""

import argparse
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from harness import PROJECT, BenchmarkError, checks
from harness.command import exit_with, positive, say
from harness.isolation import isolate
from harness.runs import Run, fresh_folder, run_against
from harness.servers import ORIGIN, Server, serve
from harness.tools import crawlkit

MEMORY_MB = 300
_LIMIT = 3600  # seconds
# Page 1 links to itself, by link 1, and to its ten children. Link n leads to the page with id n.
_FILL = """
CREATE TEMP TABLE top AS SELECT * FROM answer;
DELETE FROM url; DELETE FROM answer; DELETE FROM link; DELETE FROM link_list; DELETE FROM queue;
DELETE FROM empty_page;
CREATE TEMP TABLE page AS
    WITH RECURSIVE page(id, name) AS (
        SELECT 1, 1 UNION ALL SELECT id + 1, iif(ltrim(name + 1, '2') + 0 = 0, (name + 1) * 5, name + 1) FROM page
        WHERE id < {count})
    SELECT * FROM page;
INSERT INTO url (id, url) SELECT id, '{folder}' || name FROM page;
INSERT INTO link (id, target_id, fragment, written, text, tag, flags)
    SELECT id, id, '', name, iif(id = 1, 'top', name % 10), 'a', 1 FROM page;
INSERT INTO answer (url_id, title, {facts}) SELECT id, name, {facts} FROM page, top WHERE id NOT {waiting};
INSERT INTO link_list SELECT id, iif(10 * id < {count}, json_array(1, {children}), '[1]'),
                                 iif(10 * id < {count}, '[1,1,1,1,1,1,1,1,1,1,1]', '[1]')
    FROM page WHERE id NOT {waiting};
INSERT INTO queue (site, url, row_id, depth)
    SELECT '{site}', '{folder}' || name, id, length(name) - 1 FROM page WHERE id {waiting};
UPDATE meta SET value = '"interrupted"' WHERE key = 'state';
UPDATE meta SET value = json_set(value, '$.max_pages', 0) WHERE key = 'options';
"""


def fill(path: Path, levels: int, count: int, fetched: int) -> None:
    """Fill in the tree. Each response is a copy of the top page's, with a title and links of its own."""
    with closing(sqlite3.connect(path)) as database:
        columns = database.execute("SELECT name FROM pragma_table_info('answer') WHERE name NOT IN ('url_id', 'title')")
        script = _FILL.format(
            count=count,
            waiting=f"BETWEEN {count // 10 - fetched + 1} AND {count // 10}",
            site=ORIGIN.partition("//")[2],
            folder=f"{ORIGIN}/tree{levels}/",
            facts=", ".join(name for (name,) in columns),
            children=", ".join(f"10 * id + {digit - 8}" for digit in range(10)),
        )
        database.executescript(f"BEGIN; {script} COMMIT;")


def resumed(server: Server, levels: int, fetched: int, options: dict[str, str]) -> tuple[Run, list[str]]:
    """Resume the crawl of one tree. Return the run, and what is wrong with its outputs."""
    url = f"{ORIGIN}/tree{levels}/1"
    count = int("1" * (levels + 1))
    fetched = min(fetched, 10 ** (levels - 1))
    with fresh_folder() as folder:
        out = folder / "out"
        run = run_against(server, crawlkit(url, folder, max_pages=1, **options), folder, _LIMIT)
        if run.finished:
            fill(out / "crawl.db", levels, count, fetched)
            run = run_against(server, crawlkit(url, folder, resume="true", **options), folder, _LIMIT)
        if not run.finished:
            raise BenchmarkError(f"tree{levels}: {run}")
        if problems := checks.missing_outputs(out):
            return run, problems
        summary = json.loads((out / "summary.json").read_bytes())
        listed = sum(1 for _ in checks.sitemap_urls(out / "sitemap.xml"))
    say(f"{count:9,} URLs  {run}  {sum(summary['finding_counts'].values()):,} findings")
    # A resumed crawl also probes a leaf that it has stored, to see that the site is up.
    above_the_leaves = [path for path in run.traffic.pages() if len(path.rpartition("/")[2]) == levels]
    found = (summary["urls_per_depth"], listed, len(above_the_leaves))
    expected = ({str(depth): 10**depth for depth in range(levels + 1)}, count, fetched)
    return run, [] if found == expected else [f"tree{levels}: depths, sitemap and requests are {found}, not {expected}"]


def main() -> list[str]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared-tools", type=Path, default=PROJECT.parent / "shared" / "tools", help="has serve.sh")
    parser.add_argument("--fetch", type=positive, default=20_000, help="pages left to fetch (default: %(default)s)")
    parser.add_argument("--levels", type=int, nargs="+", choices=(5, 6), default=(5, 6), help="of each tree to measure")
    parser.add_argument("--checks", help="the option of that name")
    arguments = parser.parse_args()
    options = {"checks": arguments.checks} if arguments.checks else {}
    isolate()
    problems = []
    with fresh_folder() as empty, serve(empty, arguments.shared_tools) as server:
        for levels in arguments.levels:
            run, wrong = resumed(server, levels, arguments.fetch, options)
            problems += wrong
            if run.usage.memory_mb >= MEMORY_MB:
                problems.append(f"tree{levels}: {run.usage.memory_mb:,.0f} MB is not under {MEMORY_MB} MB")
    return problems


if __name__ == "__main__":
    exit_with(main)
