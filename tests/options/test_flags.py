import argparse
import re
import shlex
from pathlib import Path

import pytest

from crawlkit.options import resolve
from crawlkit.options.fields import ACCEPTED
from crawlkit.options.flags import add_flags, flag, parse_flags


@pytest.fixture
def parser():
    parser = argparse.ArgumentParser()
    parser.add_argument("-v", "--verbose", action="store_true")
    add_flags(parser)
    return parser


@pytest.mark.parametrize(
    ("line", "name", "expected"),
    [
        ("a.test --check-external", "check_external", True),
        ("--check-external a.test", "check_external", True),
        ("--check-external https://a.test", "url", ("https://a.test/",)),
        ("--check-external false a.test", "check_external", False),
        ("a.test --follow=false", "follow", False),
        ("a.test --graph --no-graph", "graph", False),
        ("--private-hosts auto a.test", "private_hosts", None),
        ("--sitemap map.xml a.test", "sitemap", "map.xml"),
        ("--sitemap a.test", "sitemap", True),
        ("a.test --no-sitemap", "sitemap", False),
        ("a.test --max-depth -1", "max_depth", -1),
        ("a.test --max_depth=2", "max_depth", 2),
        ('a.test --ignore -old$ --ignore \'["a", "b"]\'', "ignore", ("-old$", "a", "b")),
        ("a.test --filters 'ext skip pdf' --filters='get skip a'", "filters", ("ext skip pdf", "get skip a")),
        ("a.test --headers 'A: 1' --headers '{\"B\": \"2\"}'", "headers", {"A": "1", "B": "2"}),
        ("a.test -v b.test --url c.test", "url", ("https://a.test/", "https://b.test/", "https://c.test/")),
        ("a.test --profile ci --profile polite", "profile", ("ci", "polite")),
        ("--quiet -- a.test", "url", ("https://a.test/",)),
    ],
)
def test_flags(parser, line, name, expected):
    assert getattr(resolve(parse_flags(shlex.split(line), parser)), name) == expected


def test_only_what_was_typed_is_given(parser):
    namespace = argparse.Namespace()
    assert parse_flags(["-v", "--delay", "2"], parser, namespace) == {"delay": "2"}
    assert namespace.verbose


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--max-dep 2", "unknown flag '--max-dep'; did you mean --max-depth?"),
        ("--heders='X-Key: hunter2'", "unknown flag '--heders'; did you mean --headers?"),
        ("--no-grph", "unknown flag '--no-grph'; did you mean --no-graph?"),
        ("--max-retries 3", "unknown flag '--max-retries'; did you mean --retries?"),
        ("-u bot", "unknown flag '-u'; did you mean --user-agent?"),
        ("--offline", "unknown flag '--offline'; leave it out: other sites are requested only with --check-external"),
        ("--max-depth --quiet", "--max-depth needs a value: --max-depth N"),
        ("--no-graph=yes", "--no-graph takes no value; did you mean --graph=yes?"),
    ],
)
def test_bad_flags(parser, line, said, refusal):
    assert refusal(parse_flags, shlex.split(line), parser) == said


def test_every_flag_in_the_lychee_table_is_ours_or_gets_one_of_ours(parser, refusal):
    table = (Path(__file__).parents[2] / "docs/ci.md").read_text().split("## Coming from lychee")[1]
    known = {flag(prefix + name) for name in ACCEPTED for prefix in ("", "no_")} | {"--format", "--output"}
    for cells in re.findall(r"(?m)^\| (`.*) \| (.*) \|$", table):
        theirs, ours = (set(re.findall(r"--[\w-]+", cell)) for cell in cells)
        assert ours <= known
        for word in theirs - known:
            hinted = set(re.findall(r"--[\w-]+", refusal(parse_flags, [word], parser).partition(";")[2]))
            assert hinted <= known and hinted & {name.replace("--no-", "--") for name in ours}, word


def test_help_has_every_option(parser):
    text = parser.format_help()
    assert [name for name in ACCEPTED if f"  {flag(name)} " not in text] == []
