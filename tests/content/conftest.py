import zlib
from random import Random

import pytest

from tests.support.site import Reply


def prose(seed):
    choose = Random(seed).choices
    return " ".join("".join(choose("aeioubdfgklmnprst", k=6)) for _ in range(60))


class Shop:
    """A site with ETags and no landmarks. `texts` has each page's own markup, or a `Reply`, and may be changed."""

    def __init__(self, serve):
        self.texts = {name: f"<p>{prose(name)}" for name in ["", *"abcdef"]}
        self.menu = list("abcdef")
        self.footer = "Built on Monday"
        self.downloaded = []
        self.site = serve({"/*": self._answer})
        self.url = self.site.url

    def html(self, name):
        menu = "".join(f'<li><a href="/{each}">Menu {each}</a>' for each in self.menu)
        return f"<title>Page {name}</title><ul>{menu}</ul>{self.texts[name]}<div>{self.footer}</div>"

    def _answer(self, hit):
        name = hit.target.removeprefix("/")
        text = self.texts.get(name, Reply("Nothing", 404))
        reply = text if isinstance(text, Reply) else Reply(self.html(name))
        if reply.status != 200:
            return reply
        tag = f'"{zlib.crc32(reply.body.encode())}"'
        if hit.headers["If-None-Match"] == tag:
            return Reply("", 304, {"ETag": tag})
        self.downloaded.append(name)
        return Reply(reply.body, headers={"ETag": tag, "Set-Cookie": "id=hunter22"}, type=reply.type)


@pytest.fixture
def shop(serve):
    return Shop(serve)
