"""Forgets the URLs that only a withdrawn page linked to, such as the stylesheet of a maintenance page."""

from crawlkit.store.database import Database, dumps

HAS_WITHDRAWN = "has_withdrawn"  # in meta

# A link's row outlives the list that held it.
_NO_LONGER_LINKED = """
    WITH list AS (SELECT link_ids FROM link_list UNION ALL SELECT link_ids FROM entry_list)
    SELECT target_id FROM link WHERE target_id
    EXCEPT SELECT target_id FROM link WHERE id IN (SELECT value FROM list, json_each(link_ids))
    EXCEPT SELECT url_id FROM start"""
_IDS = "(SELECT value FROM json_each(?))"
_TABLES = ("answer", "link_list", "anchor_list", "page_text", "empty_page", "held_link")
_FORGET = (
    f"UPDATE link SET target_id = 0 WHERE target_id IN {_IDS}",  # the ids of links must stay consecutive
    f"DELETE FROM url WHERE id IN {_IDS}",
    *(f"DELETE FROM {table} WHERE url_id IN {_IDS}" for table in _TABLES),
)


def forget_leftovers(database: Database) -> None:
    """Take those URLs out of a crawl whose queue is empty, and then the ones that only they linked to."""
    if not database.get(HAS_WITHDRAWN):
        return
    with database.transaction():
        while url_ids := [url_id for (url_id,) in database.execute(_NO_LONGER_LINKED)]:
            for statement in _FORGET:
                database.execute(statement, (dumps(url_ids),))
