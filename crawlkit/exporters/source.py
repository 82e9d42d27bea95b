"""What every report is written from."""

from functools import cached_property
from pathlib import Path

from crawlkit.exporters.adjacency import Adjacency
from crawlkit.options import Options
from crawlkit.store.database import Database, State
from crawlkit.store.results import Results


class StoredCrawl:
    """An analysed crawl."""

    def __init__(self, database: Database, options: Options | None = None) -> None:
        self.database = database
        self.results = Results(database)
        self.options = options or Options.from_stored(database.get("options"))
        self.notices: list[str] = []  # what the reports have to say; the crawl's own are in the database

    @property
    def folder(self) -> Path:
        return self.database.path.parent

    @property
    def state(self) -> State:
        return State(self.database.get("state"))

    @property
    def base_url(self) -> str:
        """The first start URL."""
        return str(self.database.get("base_url", ""))

    @property
    def home_url(self) -> str:
        """Where the first start URL's redirects end."""
        return str(self.database.get("moved", {}).get(self.base_url, self.base_url))

    @cached_property
    def adjacency(self) -> Adjacency:
        return Adjacency(self.results)
