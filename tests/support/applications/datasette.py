"""Datasette, with a table of 40 rows that can be sorted and faceted in endless ways."""

import sqlite3
import sys
from contextlib import closing

from tests.support.applications.application import Application, prose


class Datasette(Application):
    articles = [f"{Application.url}/shop/products/{number}" for number in range(1, 41)]

    def start(self):
        colours, sizes = ("red", "green", "blue", "grey"), ("small", "medium", "large")
        rows = [
            (n, prose(n, 2), colours[n % 4], sizes[n % 3], prose(n % 5, 1), 5 + n * 7 % 30, f"2024-0{n % 6 + 1}-15")
            for n in range(1, 41)
        ]
        with closing(sqlite3.connect(self.folder / "shop.db")) as database, database:
            columns = "id INTEGER PRIMARY KEY, name TEXT, colour TEXT, size TEXT, brand TEXT, price INTEGER, added TEXT"
            database.execute(f"CREATE TABLE products ({columns})")
            database.executemany("INSERT INTO products VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        server = [sys.executable, "-u", "-m", "datasette", self.folder / "shop.db", "--port", self.port]
        self.serve(*server, port=self.port, log=self.log)
