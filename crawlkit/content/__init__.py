"""What each page says: its own text as Markdown, and what has changed since the crawl before.

`extraction` cuts a page into `blocks`, and `texts` stores them whole. `template` finds the blocks that the site or a
section repeats, which are left out when a text is read. `changes` compares two crawls, and `changed_only` chooses the
pages that a running crawl hands over.
"""
