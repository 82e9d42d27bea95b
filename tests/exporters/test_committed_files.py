"""The baseline and ignore files that a team commits."""

import os
from pathlib import Path

import pytest

from crawlkit.errors import OptionError
from crawlkit.options import resolve
from tests.support.site import links


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stale(run):
    return [notice for notice in run.summary["notices"] if "stale" in notice]


def test_an_ignore_file_as_an_editor_saves_it(serve, quick_crawl):
    site = serve({"/": links("/old/1", "/old/2", "/café", "#L10", "#intro", "/a%3Fb", "https://other.test/")})
    lines = ["#", "# gone for good", "", " /old/  # the archive", "/cafe\u0301", r"\#L\d+$", r"other\.test", r"\?"]
    Path("ignored.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    Path("more.txt").write_text("/old/1\n")
    run = quick_crawl(site, ignore_file=["ignored.txt", "more.txt"])
    assert [finding["url"] for finding in run.findings] == [site / "a%3Fb", site / "#intro"]
    assert run.summary["ignored_counts"] == {"broken": 3, "missing_anchor": 1}
    # The line about the other site is needed whenever check_external is on.
    assert stale(run) == [r"ignored.txt has 1 stale line, matching no finding: line 8 (\?)"]
    assert stale(quick_crawl(site, ignore_file="ignored.txt", max_pages=1)) == []


def test_the_terminal_counts_what_was_ignored(faulty, crawl):
    assert "Ignored: 1 broken, 1 redirect\n" in crawl(faulty, ignore="/gone|/old").output


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("ignore_file", "# mine\n*.pdf", "ignore_file: file.txt, line 2: bad regex '*.pdf'"),
        ("ignore_file", None, "ignore_file: 'file.txt' does not exist"),
        ("baseline", "broken /a\n<<<<<<< HEAD", "baseline: file.txt, line 2: '<<<<<<< HEAD' is not a kind and a URL"),
        ("baseline", "https://a.test/gone", "line 1: 'https://a.test/gone' is not a kind and a URL"),
        ("baseline", "\0\1\2", "file.txt is not text"),
    ],
)
def test_a_bad_file_is_refused_at_the_start(name, text, said):
    if text:
        Path("file.txt").write_text(text)
    with pytest.raises(OptionError) as refusal:
        resolve({"url": "a.test", name: "file.txt"})
    assert said in str(refusal.value)


def test_a_pipe_is_refused():
    os.mkfifo("pipe")
    with pytest.raises(OptionError, match="is a pipe"):
        resolve({"url": "a.test", "ignore_file": "pipe"})
