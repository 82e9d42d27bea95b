"""The watch over one host, on a clock that the test moves."""

import pytest

from crawlkit.frontier.pace import Pace
from crawlkit.frontier.watch.attempt import NOT_FOUND, Attempt
from crawlkit.frontier.watch.doubts import RUN, Ruling
from crawlkit.frontier.watch.host import PATIENCE_WITH_OTHER_SITES, Host, HostState, Purpose
from crawlkit.parsing.session_signs import Sign
from crawlkit.urls.outcomes import meaning_of

PAUSE = 99  # the digest of a maintenance page


class Bench:
    """A host that has served one page, whose digest is 0."""

    def __init__(self, internal=True, sign=None):
        self.now, self.sign = 0.0, sign
        self.pace = Pace(lambda: self.now, 8, 0.0, 0.0, 1.0)
        self.host = Host(lambda: self.now, lambda: self.pace, outage_wait=60, first_gap=1)
        self.host.is_internal, self.host.good_pages.has_cookies = internal, sign is not None
        self.take_in("/", shows=0)
        self.rulings()

    def attempt(self, path, status=200, **more):
        self.now += 0.01
        facts = {"is_page": status == 200, "sign": self.sign if status == 200 else None} | more
        times = self.now - 0.005, self.now, self.now - 0.005
        return Attempt(f"http://site.test{path}", meaning_of(status), status, *times, **facts)

    def take_in(self, *arguments, **more):
        attempt = self.attempt(*arguments, **more)
        if attempt.is_failure:
            self.host.tried(attempt)
        self.host.take_in(attempt)

    def run(self, status=200, **more):
        for number in range(RUN):
            self.take_in(f"/{number}", status, **more)

    def probe(self, *arguments, **more):
        """Answer the next probe, and return it."""
        probe = self.host.probes[0]
        self.now += probe.wait
        self.host.probed(self.attempt(probe.good_pages[0].url.removeprefix("http://site.test"), *arguments, **more))
        return probe

    def rulings(self):
        taken = {attempt.url.removeprefix("http://site.test"): ruling for attempt, ruling in self.host.doubts.rulings}
        self.host.doubts.rulings.clear()
        return taken


def all_of_the_run(ruling):
    return {f"/{number}": ruling for number in range(RUN)}


RUNS = {
    "outage": {"status": 502},
    "firewall": {"status": 403},
    "lost routes": {"status": 404, "shows": NOT_FOUND},
    "maintenance page": {"status": 200, "shows": PAUSE},
    "maintenance redirect": {"status": 302, "shows": "http://site.test/pause"},
}


@pytest.mark.parametrize("kind", RUNS)
def test_a_run_is_discarded_if_a_good_page_answers_likewise(kind):
    bench = Bench()
    bench.run(**RUNS[kind])
    assert (bench.host.state, bench.rulings()) == (HostState.IN_DOUBT, {})
    bench.probe(**RUNS[kind])
    assert (bench.host.state, bench.rulings()) == (HostState.DOWN, all_of_the_run(Ruling.DISCARDED))
    assert [bench.probe(**RUNS[kind]).wait for _ in range(5)] == [1, 2, 4, 5, 5]
    bench.probe(shows=7)  # a deployment has changed its text
    assert (bench.host.state, bench.host.outages) == (HostState.UP, 1)


@pytest.mark.parametrize("kind", RUNS)
def test_a_run_stands_if_a_good_page_answers_as_it_did(kind):
    bench = Bench()
    bench.run(**RUNS[kind])
    bench.probe(shows=0)
    while bench.host.probes:
        assert bench.probe(**RUNS[kind]).purpose is Purpose.RUN
    assert (bench.host.state, bench.rulings()) == (HostState.UP, all_of_the_run(Ruling.STANDS))


@pytest.mark.parametrize("kind", [kind for kind in RUNS if kind != "outage"])  # which has its retries
def test_a_run_that_ends_just_before_the_probe_is_discarded(kind):
    bench = Bench()
    bench.run(**RUNS[kind])
    bench.probe(shows=0)
    bench.probe(shows=1)
    assert (bench.host.state, bench.rulings()) == (HostState.UP, all_of_the_run(Ruling.DISCARDED))


def test_a_long_page_is_let_through_and_withdrawn_if_it_begins_a_run():
    bench = Bench()
    bench.run(shows=PAUSE, is_long=True)
    assert bench.rulings() == {"/0": Ruling.STANDS}
    assert bench.probe(shows=PAUSE).good_pages[0].url == "http://site.test/"
    assert bench.rulings() == all_of_the_run(Ruling.DISCARDED) | {"/0": Ruling.WITHDRAWN}


def test_two_maintenance_pages_do_not_vouch_for_each_other():
    bench = Bench()
    while bench.host.state is HostState.UP:
        for language in (0, 1):
            bench.take_in(f"/{language}/{bench.now}", shows=PAUSE + language)
    bench.probe(shows=PAUSE)
    assert Ruling.STANDS not in bench.rulings().values()


def test_a_redirect_that_was_real_can_become_an_outage():
    bench, home = Bench(), {"status": 302, "shows": "http://site.test/home"}
    bench.run(**home)
    bench.probe(shows=0)
    bench.probe(**home)
    bench.run(**home)
    assert bench.host.state is HostState.UP
    bench.run(**home)
    bench.probe(**home)
    assert bench.host.state is HostState.DOWN


def test_urls_that_are_good_for_one_request_make_no_outage():
    bench = Bench()
    for number in range(1, 5):
        bench.take_in(f"/view/{number}", shows=number, is_long=True)
    for name in "ab":
        bench.take_in(f"/view/get-{name}", 302, shows="http://site.test/file")
    bench.host.tick(is_idle=True, has_work=True)
    while bench.host.probes and bench.host.probes[0].good_pages[0].url != "http://site.test/":
        bench.probe(410, shows=NOT_FOUND)
    bench.probe(shows=0)
    assert bench.host.state is HostState.UP

    bench.run(302, shows="http://site.test/file")
    bench.probe(shows=0)
    bench.rulings()
    bench.probe(410, shows=NOT_FOUND)
    assert bench.rulings() == all_of_the_run(Ruling.STANDS)


def test_a_session_is_asked_about_the_page_that_is_most_like_the_refused_one():
    bench = Bench(sign=Sign.NONE)
    for number, path in enumerate(["/doc1", "/news1", "/about"], 1):
        bench.take_in(path, shows=number, is_long=True)
    bench.take_in("/doc2", 403, sign=Sign.REFUSED)
    bench.host.tick(is_idle=True, has_work=True)
    assert "http://site.test/doc1" in [probe.good_pages[0].url for probe in bench.host.probes]


def test_later_pages_vouch_for_a_failure_and_files_do_not():
    bench = Bench()
    bench.take_in("/faulty", 500)
    bench.take_in("/a.png", is_page=False)
    bench.take_in("/a", shows=1)
    assert bench.rulings() == {"/a.png": Ruling.STANDS}
    bench.take_in("/b", shows=2)
    assert (bench.rulings(), list(bench.host.probes)) == ({"/a": Ruling.STANDS, "/faulty": Ruling.STANDS}, [])


@pytest.mark.parametrize(
    ("last", "state"),
    [({"status": 502}, HostState.IN_DOUBT), ({"shows": 1}, HostState.UP), (RUNS["lost routes"], HostState.UP)],
)
@pytest.mark.parametrize("is_idle", [True, False])
def test_only_a_failure_needs_a_probe_when_nothing_follows_it(last, state, is_idle):
    bench = Bench()
    bench.take_in("/last", **last)
    bench.host.tick(is_idle=False, has_work=True)
    assert (bench.host.state, bench.rulings()) == (HostState.UP, {})
    bench.now += 0 if is_idle else 2
    bench.host.tick(is_idle, has_work=True)
    assert (bench.host.state, bool(bench.rulings())) == (state, state is HostState.UP)


def test_a_host_that_stays_down_is_given_up_at_outage_wait():
    bench = Bench()
    bench.run(502)
    while bench.host.probes:
        bench.probe(502)
    assert bench.host.state is HostState.GIVEN_UP and 60 <= bench.now < 61


def test_a_deleted_witness_is_overruled_by_another():
    bench = Bench()
    bench.take_in("/deleted", shows=1, is_long=True)
    bench.run(403)
    questioned = [bench.probe(404, shows=NOT_FOUND), bench.probe(shows=0)]
    assert [probe.good_pages[0].url for probe in questioned] == ["http://site.test/deleted", "http://site.test/"]
    assert bench.host.state is HostState.UP


def test_a_folder_is_asked_about_its_own_pages():
    bench = Bench()
    bench.take_in("/shop/a", shows=1, is_long=True)
    bench.take_in("/blog/a", shows=2, is_long=True)
    for number in range(RUN):
        bench.take_in(f"/shop/{number}", 502)
    assert bench.host.probes[0].good_pages[0].url == "http://site.test/shop/a"


def test_a_throttling_host_is_probed_after_a_rest():
    bench = Bench()
    bench.run(429)
    assert bench.host.probes[0].alone


def test_a_probe_that_is_throttled_is_sent_again_after_a_rest():
    bench = Bench()
    bench.run(shows=PAUSE)
    probes = [bench.probe(503), bench.probe(shows=0), bench.probe(503), bench.probe(503)]
    assert [probe.alone for probe in probes] == [False, True, False, True]
    assert (bench.host.state, bench.rulings()) == (HostState.UP, all_of_the_run(Ruling.STANDS))


def test_a_lost_session_is_renewed_once_and_then_given_up_without_waiting():
    bench = Bench(sign=Sign.SIGN_OUT_LINK)
    bench.run(401, sign=Sign.REFUSED)
    assert [bench.probe(401, sign=Sign.REFUSED).renews_session for _ in range(2)] == [False, True]
    assert (bench.host.state, bench.host.is_signed_out, bench.now < 1) == (HostState.GIVEN_UP, True, True)


def test_a_public_page_does_not_vouch_for_the_session():
    bench = Bench(sign=Sign.NONE)
    bench.take_in("/private", 302, shows="http://site.test/login", sign=Sign.REFUSED)
    for number in range(1, 4):
        bench.take_in(f"/{number}", shows=number)
    assert "/private" not in bench.rulings()


def test_another_site_that_keeps_throttling_is_given_up():
    bench = Bench(internal=False)
    bench.host.tried(bench.attempt("/a", 429))
    for seconds, state in ((PATIENCE_WITH_OTHER_SITES - 1, HostState.UP), (2, HostState.GIVEN_UP)):
        bench.now += seconds
        bench.host.tick(is_idle=False, has_work=True)
        assert bench.host.state is state


def test_the_pace_keeps_its_delay_its_pause_and_its_lanes():
    now = 0.0
    pace = Pace(lambda: now, lanes=2, delay=1.0, lane_delay=0.0, retry_delay=1.0)
    pace.sent(first := pace.start())
    assert pace.wait() == 1
    now = 1.0
    pace.sent(pace.start())
    assert pace.wait() == float("inf")
    pace.end(first)
    pace.pause(30)
    assert pace.wait() == pace.wait(in_outage=True) == 30
