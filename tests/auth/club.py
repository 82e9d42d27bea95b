"""A site of `size` pages behind a sign-in form, with a dead link on the last."""

import uuid
from urllib.parse import parse_qsl

from tests.support.site import Reply, links, redirect

PASSWORD = "s3cret; pâss"
FORM = """<form action="/search"><input name="q"></form>
<form method="post" action="/join"><input name="user"><input type="password" name="pass"><input type="password"></form>
<form method="post"><input type="hidden" name="csrf" value="k9"><input name="user"><input type="password" name="pass">
<input type="checkbox" name="remember"><button name="go" value="1">Go</button></form>"""


class Club:
    def __init__(self, serve, size=30, menu="", refusal=None, **more):
        self.size, self.menu, self.sessions, self.sign_ins = size, menu, {"sid=given"}, 0
        self.refusal = refusal or (lambda hit: redirect("/login", 302))  # what a visitor gets
        self.ends_session = {}  # target -> its answer
        self.expires_at = ()  # numbers of requests
        self.site = serve({"/login": self._login, "/*": self._answer}, **more)
        self.url = self.site.url
        self.login = {"read_only": True, "login_url": self.site / "login", "login": {"user": "ann", "pass": PASSWORD}}

    @property
    def pages(self):
        return sorted([self.site / "", *(self.site / f"p{number}" for number in range(1, self.size))])

    def page(self, hit):
        number = hit.target.removeprefix("/p") if hit.target != "/" else "0"
        if not number.isdigit():
            return Reply("Not found", 404)
        children = [f"/p{child}" for child in range(int(number) * 5 + 1, min(int(number) * 5 + 6, self.size))]
        menu = self.menu.format(number)
        return f"<h1>Page {number}</h1>{menu}" + links(*children, *["/dead"] * (int(number) == self.size - 1))

    def _login(self, hit):
        if dict(parse_qsl(hit.body.decode())) != {"csrf": "k9", "user": "ann", "pass": PASSWORD, "go": "1"}:
            return FORM
        self.sign_ins += 1
        self.sessions.add(session := f"sid=secret{uuid.uuid4().hex}")
        return redirect("/", 303, **{"Set-Cookie": f"{session}; Path=/"})

    def _answer(self, hit):
        if self.expires_at and len(self.site.hits) >= self.expires_at[0]:
            self.expires_at = self.expires_at[1:]
            self.sessions.clear()
        session = next((each for each in list(self.sessions) if each in hit.headers.get("Cookie", "")), None)
        if not session:
            return self.refusal(hit)
        if answer := self.ends_session.get(hit.target):
            self.sessions.discard(session)
            return answer
        return self.page(hit)


def is_whole(run, club):
    """Whether the result is that of a crawl whose session never failed."""
    pages = [url for url in run.sitemap if url in club.pages]
    return (run.code, run.found("broken"), run.found("unverified"), pages) == (0, [club.site / "dead"], [], club.pages)
