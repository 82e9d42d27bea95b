"""From a finding to the line of source that causes it, and to the edit that mends it.

When a crawl ends, locating.py takes these steps, and stores the result through queries.py:

1. source_files.py reads the files, and syntaxes/ finds the links in them.
2. page_sources.py tells which file makes which page, and generator.py which URL a link in it may become.
3. matching.py pairs the faulty links of the built pages with the links in the files.
4. moves.py asks git/ where each link's target went. Failing that, destinations.py decides from other evidence, such as
   that in redirects.py, where it should lead.
5. respelling.py writes that in the style of the source.

Later, `crawlkit fix` and `crawlkit check --fix` apply the stored edits through patch.py.
"""

from crawlkit.inputs.host import FileHost
from crawlkit.options import Options
from crawlkit.store.topology import Topology


def locate_sources(topology: Topology, options: Options, host: FileHost | None, home: str) -> None:
    """Store the sources and edits of a crawl's findings. With no faulty link, nothing is read or imported for it."""
    database = topology.database
    if not home or not database.value("SELECT 1 FROM referrer WHERE source_id > 0"):
        for table in ("referrer_source", "edit"):
            database.replace_rows(table, ())
        return
    from crawlkit.fixing.locating import locate_links

    locate_links(topology, options, host, home)
