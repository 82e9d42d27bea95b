import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from crawlkit.options import DECLARED, reference, resolve
from crawlkit.options.setting_conf import KEYS
from crawlkit.options.vocabulary import LOGS

ROOT = Path(__file__).parents[2]


def load(name, text=None, encoding="utf-8", **arguments):
    if text is not None:
        Path(name).write_bytes(text.encode(encoding))
    return resolve({"profile": name} | arguments, need_url=False)


def changed(options):
    values = {name: getattr(options, name) for name in DECLARED if name != "profile"}
    return {name: value for name, value in values.items() if value != DECLARED[name].default}


def test_the_shipped_profiles():
    lean = {"tags": ("links",), "skip_checks": ("missing_anchor",)}
    assert changed(load("polite")) == {"delay": 1, "concurrency": 1}
    assert changed(load("fast")) == lean | {"concurrency": 32}
    failing = ("broken", "bad_url", "missing_anchor", "soft_404", "trap", "unverified:internal")
    assert changed(load("ci")) == {"fail_on": failing}
    assert changed(load("audit")) == {
        "check_external": True,
        "sitemap_sources": ("robots", "hierarchical"),
        "checks": ("all",),
        "sitemap_depth": 0,
        "max_variants": 10000,
    }
    sitemap = changed(load("sitemap"))
    assert {"utm_*", "gclid", "fbclid"} <= set(sitemap.pop("drop_params"))
    assert sitemap == lean


@pytest.mark.parametrize(
    "names", [["polite", "ci", Path("mine.toml")], "polite, ci,mine.toml", '["polite", "ci", "mine.toml"]']
)
def test_several_profiles_merge_in_order(names):
    Path("mine.toml").write_text("delay = 3\nretries = 7\nignore = ['/old']")
    options = load(names, retries=9)
    assert changed(options) == changed(load("ci")) | {"concurrency": 1, "delay": 3, "retries": 9, "ignore": ("/old",)}
    assert options.stored()["profile"] == ["polite", "ci", str(Path("mine.toml").resolve())]
    assert load("mine.toml,polite").delay == 1


def test_one_profile_stays_a_name_and_may_hold_a_comma():
    options = load("a, b.toml", "delay = 3")
    assert (options.profile, options.delay) == ("a, b.toml", 3)
    assert load("").profile is None


def test_a_later_profile_silences_the_warning_about_what_it_overrides():
    Path("setting.conf").write_text("[main]")
    Path("safe.toml").write_text("verify_tls = true")
    assert load("setting.conf,safe.toml").notices == ()
    assert "cert_verification is off" in load("safe.toml,setting.conf").notices[0]


def test_profiles_load_from_a_zip():
    with zipfile.ZipFile("project.egg", "w") as egg:
        egg.writestr("settings_profiles/__init__.py", "")
        egg.writestr("settings_profiles/zipped.toml", "delay = 7")
    code = (
        "import sys; sys.path.insert(0, 'project.egg'); from crawlkit.options import resolve;"
        "print(resolve({'profile': 'zipped'}, need_url=False).delay)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "7.0"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_toml_file_as_editors_save_it(encoding):
    options = load("mine.toml", "Max-Depth\xa0= 2\r\nignore = ['café']\r\n", encoding)
    assert changed(options) == {"max_depth": 2, "ignore": ("café",)}


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("polit", None, "did you mean 'polite'"),
        ("ci,polit", None, "did you mean 'polite'"),
        ("lychee.toml", "max_retries = 2", "line 1: unknown option 'max_retries'; did you mean 'retries'?"),
        ("gone.toml", None, "neither a file"),
        ("a.toml", "delay = 1\n\nmax_dept = 1", "a.toml, line 3: unknown option 'max_dept'; did you mean"),
        ("a.toml", "# slow\ndelay = -1", "a.toml, line 2: delay: -1"),
        ("a.toml", 'ignore = ["\\d"]', "'single quotes'"),
        ("a.toml", "[crawl]\ndelay = 1", "line 1: a profile has no sections"),
        ("a.toml", "[headers]\nX-A = 'b'\ndelay = 1", "line 3: delay is an option; move it above [headers]"),
        ("a.toml", "profile = 'fast'", "cannot name another profile"),
        ("a.conf", "[main]\n\nthreds = 2", "a.conf, line 3: unknown key 'threds'; did you mean 'thread'"),
        ("a.conf", "[main]\nfilter = get skip a", "line 2: filter belongs under [filters]"),
        ("a.conf", "[mian]", "line 1: unknown section 'mian'; did you mean [main]"),
        ("a.conf", "[main]\nthread = 0", "line 2: thread: '0'"),
        ("a.conf", "[main]\nthread = 1\nthread = 2", "line 3: thread: it has another value"),
        ("a.conf", "[filters]\nfilter = ext skip a\nfilter = regexp skip (", "line 3: filter: bad regex"),
    ],
)
def test_mistakes_are_located(name, text, said, refusal):
    assert said in refusal(load, name, text)


def test_setting_conf_takes_that_programs_defaults():
    options = load("settings.txt", "[main]\nurl = https://a.test/")
    assert changed(options) == {
        "url": ("https://a.test/",),
        "tags": ("links",),
        "concurrency": 1,
        "delay_scope": "lane",
        "max_redirects": 5,
        "verify_tls": False,
        "sitemap": False,
        "sitemap_numbered": True,
        "sitemap_max_mb": 1,
        "log_formats": ("console",),
    }
    assert "cert_verification is off" in options.notices[0]
    assert load("settings.txt", verify_tls=True).notices == ()


def test_setting_conf_as_people_write_it():
    Path("ca.pem").touch()
    text = """
        ; mine
        [Main]
        Link_Check = ON  # every tag
        ca_cert_file_path = "ca.pem"
        ca_cert_dir_path: .
        [sitemap]
        enabled = on
        xml_tag changefreq weekly default
        xml_tag priority 0.7 a=b
    """
    options = load("setting.conf", text)
    assert (options.tags, options.check_external, options.sitemap) == (("all",), True, True)
    assert (options.ca_file, options.ca_dir) == ("ca.pem", ".")
    assert options.sitemap_tags == ("changefreq weekly default", "priority 0.7 a=b")


def test_the_example_setting_conf():
    options = changed(load(str(ROOT / "examples/setting.conf")))
    assert len(options.pop("sitemap_tags")) == 4
    assert options == {
        "url": ("http://localhost:8000/",),
        "tags": ("links",),
        "subdomains": True,
        "concurrency": 4,
        "delay": 0.01,
        "delay_scope": "lane",
        "retries": 1,
        "max_redirects": 4,
        "max_pages": 5000,
        "bind": "127.0.0.1",
        "filters": ("regexp exclude /(basket|checkout)/", "get exclude sort", "ext skip pdf"),
        "sitemap": str(Path("crawls/published/pages.xml")),
        "sitemap_name": "pages",
        "sitemap_index_name": "sitemap_index",
        "sitemap_numbered": True,
        "sitemap_max_mb": 10,
        "sitemap_max_urls": 1000,
        "logs": LOGS,
        "log_formats": ("csv", "xml"),
        "log_dir": "crawls/logs",
        "log_keep": 10,
        "csv_separator": ";",
        "checks": ("bad_html",),
    }


@pytest.mark.parametrize(("file", "form"), [("examples/setting.conf", "\n{} ="), ("docs/profiles.md", "`{}`")])
def test_every_key_is_shown(file, form):
    text = (ROOT / file).read_text("utf-8")
    assert [key for keys in KEYS.values() for key in keys if form.format(key) not in text] == []


def test_the_profile_in_the_docs_loads(monkeypatch):
    monkeypatch.setenv("SITE_LOGIN", "reader:secret")
    sample = re.search(r"```toml\n(.*?)```", (ROOT / "docs/profiles.md").read_text("utf-8"), re.DOTALL)[1]
    assert load("nightly.toml", sample).extract == {"heading": "h1", "price": "float:.price"}


def test_the_reference_page_is_current():
    written = (ROOT / "docs/options.md").read_text("utf-8")
    assert written == reference.page(), "run: python -m crawlkit.options.reference > docs/options.md"
