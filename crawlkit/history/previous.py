"""UNTIL-PATCHED"""

from crawlkit.history.earlier import EarlierCrawl
from crawlkit.store.database import Database


def Previous(database: Database) -> EarlierCrawl:
    return EarlierCrawl(database, database)
