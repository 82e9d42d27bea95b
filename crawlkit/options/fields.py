"""Every option, declared once. Flags, settings, profiles and the reference page all come from here."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from crawlkit import __version__
from crawlkit.inputs import url_columns
from crawlkit.options import addresses, connections, credentials, values, vocabulary
from crawlkit.options.checks import read_checks, read_fail_on, read_limits, read_names
from crawlkit.options.declaration import (
    BOOLEAN,
    FILE,
    FOLDER,
    SECONDS,
    Group,
    Option,
    Usual,
    ValueType,
    choice,
    count,
    many,
)
from crawlkit.options.host_headers import host_header_rules

START = Group("Start and finish")
SCOPE = Group("Scope", on_resume="fixed")
LINKS = Group("Links", on_resume="fixed")
HTTP = Group("HTTP")
EXTERNAL = Group("Links to other sites")
SHARING = Group("Shared crawls")
OUTPUTS = Group("Outputs")
CHECKS = Group("Checks", on_resume="fixed")
EXTENSIONS = Group("Extensions", on_resume="fixed")

_IMPORT_PATHS = many(vocabulary.extensions, "IMPORT_PATH")


class Fields(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, defer_build=True)

    url: tuple[str, ...] = START.option(
        (),
        many(addresses.start_urls, "URL"),
        "Start URLs. One with no scheme gets https, or http for localhost and IP addresses",
        on_resume="fixed",
    )
    urls_file: str | None = START.option(
        None,
        FILE,
        "More start URLs, as text, CSV or a sitemap. A second column is where each should redirect to",
        on_resume="fixed",
        usual=Usual("start from the URLs in a list or table", ("crawl",)),
    )
    urls_columns: tuple[str, ...] = START.option(
        (),
        ValueType(url_columns.names, "COLUMN[,COLUMN]"),
        "The column of `urls_file` that holds the URLs, and that of their targets, by heading or number",
        on_resume="fixed",
    )
    follow: bool = START.option(
        True,
        BOOLEAN,
        "Follow links. If false, request only the start URLs and their redirects",
        on_resume="fixed",
    )
    folder: str | None = START.option(
        None,
        FOLDER,
        "Answer requests for the start host from this folder, as a static host would",
        on_resume="fixed",
        usual=Usual("crawl a built site on disk", ("crawl",)),
    )
    sources: tuple[str, ...] = START.option(
        (),
        ValueType(vocabulary.paths, "PATH", repeatable=True, is_path=True),
        "Folders or files that the site is built from. Findings then name source lines, for `crawlkit fix` too",
        usual=Usual("name each fault's line in these source files", ("crawl",)),
    )
    files: tuple[str, ...] = START.option(
        (),
        ValueType(vocabulary.paths, "PATH", repeatable=True, is_path=True),
        "In place of a site, check these Markdown and HTML files or folders, as `crawlkit check` does",
        on_resume="fixed",
    )
    out: str | None = START.option(
        None,
        FOLDER,
        "Output folder; `{job}`, `{spider}` and `{date}` are filled in",
        on_resume="reset",
        default_text="crawls/<host>",
        usual=Usual("the folder for the results"),
    )
    profile: str | tuple[str, ...] | None = START.option(
        None,
        many(vocabulary.profiles, "NAME"),
        "`polite`, `fast`, `audit`, `ci`, `sitemap`, a TOML file or a `setting.conf`. Several merge, and the last wins",
        usual=Usual("polite, fast, audit, ci, sitemap, or a file", ("crawl",)),
    )
    resume: bool = START.option(
        False,
        BOOLEAN,
        "Carry on the unfinished crawl in `out`, with its stored options",
        on_resume="reset",
        usual=Usual("carry on an unfinished crawl", ("crawl",)),
    )
    incremental: bool = START.option(False, BOOLEAN, "Ask only for what changed since the previous crawl in `out`")
    fail_on: tuple[str, ...] = START.option(
        (),
        many(read_fail_on, "KIND"),
        "Kinds or groups of findings that give exit 1, or `all`. `KIND:internal` counts only URLs in scope",
        usual=Usual("exit 1 for findings of this kind"),
    )
    baseline: str | None = START.option(
        None,
        ValueType(FILE.read, "PATH", is_path=True),
        "An earlier `out` folder or crawl.db, `previous`, or a baseline file: only new findings count for `fail_on`",
        usual=Usual("fail only on what this earlier result lacks"),
    )
    ignore: tuple[str, ...] = START.option(
        (),
        many(vocabulary.regexes, "REGEX"),
        "Leave out findings whose URL matches",
        usual=Usual("leave out findings whose URL matches"),
    )
    ignore_file: tuple[str, ...] = START.option(
        (),
        ValueType(vocabulary.paths, "FILE", repeatable=True, is_path=True),
        "A file with an `ignore` regex on each line, and comments after `#`",
        usual=Usual("a file of such regexes", ("check",)),
    )
    accept: tuple[str, ...] = START.option(
        (),
        many(vocabulary.accept, "RULE"),
        "Rules `URL_REGEX STATUS,…`: take those answers as good",
        usual=Usual("take an answer as good: 'URL_REGEX STATUS'", ("check",)),
    )
    quiet: bool = START.option(
        False,
        BOOLEAN,
        "Print only errors and warnings",
        on_resume="reset",
        usual=Usual("print no progress, notices or summary"),
    )

    max_depth: int = SCOPE.option(
        -1,
        count(-1),
        "Fetch up to this many links away from a start URL; -1 is no limit",
        usual=Usual("go at most this many links from the start", ("crawl",)),
    )
    max_pages: int = SCOPE.option(
        0,
        count(0),
        "Request at most this many URLs; 0 is no limit",
        usual=Usual("request at most this many URLs", ("crawl",)),
    )
    max_seconds: float = SCOPE.option(
        0.0, SECONDS, "Stop after this long, as an interrupt does; 0 is no limit", on_resume="reset"
    )
    max_variants: int = SCOPE.option(
        0, count(0), "Request at most this many distinct queries of one path; 0 is no limit"
    )
    detect_traps: bool = SCOPE.option(
        True, BOOLEAN, "Stop following a series of pages that has long shown nothing new, such as a calendar"
    )
    subdomains: bool = SCOPE.option(
        False,
        BOOLEAN,
        "Also crawl the subdomains of the start host, ignoring its `www.`",
        usual=Usual("also crawl the site's subdomains", ("crawl",)),
    )
    domain_regex: str | None = SCOPE.option(
        None,
        ValueType(values.optional(values.regex), "REGEX"),
        "Crawl the hosts whose name matches this regex, in place of the start hosts",
    )
    stay_under: bool = SCOPE.option(
        False,
        BOOLEAN,
        "Crawl only below the start URL's folder",
        usual=Usual("crawl only below the start URL's folder", ("crawl",)),
    )
    check_external: bool = SCOPE.option(
        False,
        BOOLEAN,
        "Request each link to another site once, for its status",
        usual=Usual("also check links to other sites"),
    )
    filters: tuple[str, ...] = SCOPE.option(
        (),
        many(vocabulary.filters, "RULE"),
        "Rules `(regexp|get|ext) (exclude|include|skip) VALUE`",
        usual=Usual("leave URLs out: 'regexp exclude /tag/'"),
    )
    ignore_query: bool = SCOPE.option(False, BOOLEAN, "Drop the query from every link")
    drop_params: tuple[str, ...] = SCOPE.option(
        (), many(values.words, "NAME"), "Query and path parameters to drop, globs allowed: `utm_*,sid`"
    )
    nofollow: bool = SCOPE.option(False, BOOLEAN, "Obey `nofollow` in `rel`, meta robots and `X-Robots-Tag`")

    tags: tuple[str, ...] = LINKS.option(
        ("all",),
        many(vocabulary.tags, "TAG"),
        "Where links are read: `links` (clickable), `all` (assets too), or pairs like `img:data-src`",
    )
    base_tag: str = LINKS.option(
        "base:href",
        ValueType(vocabulary.tag_pair, "TAG:ATTR"),
        "The element and attribute that set a page's base URL",
    )
    base_choice: Literal["first", "last"] = LINKS.option(
        "first", choice("first", "last"), "Which occurrence of `base_tag` counts"
    )
    base_headers: tuple[str, ...] = LINKS.option(
        (),
        many(vocabulary.header_names, "NAME"),
        "Headers that set the base, highest priority first: `Content-Base,Content-Location`",
    )
    sitemap_sources: tuple[str, ...] = LINKS.option(
        (),
        many(addresses.sitemap_sources, "SOURCE"),
        "Also crawl what sitemaps list: `robots`, `hierarchical`, or sitemap URLs",
    )
    sitemap_depth: int = LINKS.option(
        -1, count(-1), "How many folders down `hierarchical` looks; 0 is the root alone, -1 is no limit"
    )
    sitemap_delay: float = LINKS.option(
        0.0, SECONDS, "Wait before each file that a sitemap index lists", on_resume="free"
    )
    extract: dict[str, str] = LINKS.option(
        {},
        many(vocabulary.extract, "NAME=SELECTOR"),
        "Fields to scrape from each page: `title=h1`, `price=float:.price`, `logo=img@src`",
    )
    render: bool = LINKS.option(
        False,
        BOOLEAN,
        "Load pages in Chromium and read the links that scripts add",
        usual=Usual("run each page's scripts in Chromium", ("crawl",)),
    )
    browser: str | None = LINKS.option(
        None, FILE, "The Chromium program for `render`, if it is not on the path", on_resume="free"
    )

    concurrency: int = HTTP.option(
        8, count(1), "How many requests a host gets at once", usual=Usual("requests at once to one host (8)")
    )
    delay: float = HTTP.option(
        0.0,
        SECONDS,
        "Least time between the starts of two requests to a host. A larger `Crawl-delay` wins",
        usual=Usual("least time between requests to a host"),
    )
    delay_scope: Literal["host", "lane"] = HTTP.option(
        "host", choice("host", "lane"), "With `lane`, `delay` applies to each parallel request by itself"
    )
    retries: int = HTTP.option(
        2,
        count(0),
        "Further tries after a connection error, 408, 429, 500, 502, 503, 504, 522 or 524",
        usual=Usual("further tries after a failure (2)", ("check",)),
    )
    retry_delay: float = HTTP.option(1.0, SECONDS, "Wait before the first retry; it doubles each time")
    outage_wait: float = HTTP.option(
        120.0, SECONDS, "How long to wait for a host that has stopped answering, before the crawl stops with exit 3"
    )
    max_redirects: int = HTTP.option(10, count(0), "Hops in one redirect chain", on_resume="fixed")
    timeout: float = HTTP.option(
        30.0,
        ValueType(values.number(exclusive=True), "SECONDS"),
        "Time allowed for a whole response",
        usual=Usual("time allowed for a response (30)", ("check",)),
    )
    max_bytes: int = HTTP.option(
        50 * 2**20,
        ValueType(values.size, "SIZE"),
        "Largest body, after decompression: a number of bytes, or with a unit, as `10MB`",
        on_resume="fixed",
        default_text="50MiB",
    )
    user_agent: str = HTTP.option(
        f"crawlkit/{__version__}",
        ValueType(vocabulary.user_agent, "TEXT"),
        "The `User-Agent` header",
        default_text="crawlkit/<version>",
    )
    robots: bool = HTTP.option(
        True, BOOLEAN, "Obey robots.txt. With `folder`, only if this is given", on_resume="fixed"
    )
    robots_agent: str = HTTP.option(
        "crawlkit",
        ValueType(vocabulary.robots_agent, "NAME"),
        "The name to look for in robots.txt. It follows `user_agent` unless given",
        on_resume="fixed",
    )
    headers: dict[str, str] = HTTP.option(
        {},
        many(credentials.headers, "NAME:VALUE"),
        "Headers for the start hosts alone. A value `env:NAME` is read from the environment",
        secret=True,
    )
    auth: str | None = HTTP.option(
        None,
        ValueType(values.optional(credentials.auth), "USER:PASSWORD"),
        "Basic authentication for the start hosts alone, or `env:NAME`",
        secret=True,
        usual=Usual("sign in with Basic authentication", ("crawl",)),
    )
    cookies: dict[str, str] = HTTP.option(
        {},
        many(credentials.cookies, "NAME=VALUE"),
        "Cookies for the start hosts alone. A value `env:NAME` is read from the environment",
        secret=True,
    )
    cookies_file: str | None = HTTP.option(
        None, FILE, "A Netscape cookies.txt or a Playwright storage state, to crawl with its session", secret=True
    )
    login_url: str | None = HTTP.option(
        None, ValueType(values.optional(addresses.url), "URL"), "The page with the form to sign in through"
    )
    login: dict[str, str] = HTTP.option(
        {},
        many(credentials.login, "NAME=VALUE"),
        "The fields to fill in at `login_url`. A value `env:NAME` is read from the environment",
        secret=True,
    )
    visit: tuple[str, ...] = HTTP.option(
        (),
        many(vocabulary.visit, "PATTERN"),
        "With credentials, the links to follow, as paths like `/wiki/**?page&sort`. `resume` adds to them",
        usual=Usual("signed in, follow the links that match", ("crawl",)),
    )
    read_only: bool = HTTP.option(
        False,
        BOOLEAN,
        "The credentials can change nothing, so follow every link with them",
        usual=Usual("this login can change nothing, so follow every link", ("crawl",)),
    )
    allow_actions: tuple[str, ...] = HTTP.option(
        (),
        many(vocabulary.regexes, "REGEX"),
        "With credentials, request matching URLs although they look as if they change something",
        on_resume="fixed",
    )
    verify_tls: bool = HTTP.option(True, BOOLEAN, "Verify TLS certificates")
    ca_file: str | None = HTTP.option(None, FILE, "A PEM file of the certificates to trust. It wins over `ca_dir`")
    ca_dir: str | None = HTTP.option(None, FOLDER, "A folder of certificates to trust, as `openssl rehash` leaves it")
    client_cert: str | None = HTTP.option(None, FILE, "A PEM certificate to show to the start hosts alone")
    client_key: str | None = HTTP.option(None, FILE, "The PEM key of `client_cert`, if it is not in that file")
    http2: bool = HTTP.option(True, BOOLEAN, "Use HTTP/2 where an https server offers it")
    proxy: str | None = HTTP.option(
        None,
        ValueType(values.optional(connections.proxy), "URL"),
        "An HTTP or SOCKS proxy, in place of those that the environment names, or `env:NAME`",
    )
    resolve: tuple[str, ...] = HTTP.option(
        (),
        many(connections.resolve, "HOST:PORT:ADDRESS"),
        "Connect to this address for that host and port, to crawl a new server under the live name",
        on_resume="fixed",
    )
    bind: str | None = HTTP.option(
        None, ValueType(values.optional(vocabulary.word), "ADDRESS"), "Source IP address, interface or host name"
    )
    private_hosts: bool | None = HTTP.option(
        None,
        ValueType(values.boolean_or_auto, "BOOL|auto", switch=True),
        "Let links lead to loopback and private addresses. `auto` allows it only if a start URL is on one",
        on_resume="fixed",
        default_text="auto",
    )

    check_external_anchors: bool = EXTERNAL.option(
        False,
        BOOLEAN,
        "Read other sites' pages, and report links to a missing `#fragment`. It turns `check_external` on",
        on_resume="fixed",
        usual=Usual("also check #fragments on other sites", ("check",)),
    )
    host_headers: dict[str, dict[str, str]] = EXTERNAL.option(
        {},
        many(host_header_rules, "RULE"),
        "Rules `HOST NAME: VALUE`: a header for that host alone. A value `env:NAME` is read from the environment",
        secret=True,
        usual=Usual("a header for one host: 'HOST NAME: VALUE'", ("check",)),
    )
    external_cache: str | None = EXTERNAL.option(
        None,
        FILE,
        "A file that remembers good answers from other sites, and since when a link has failed",
        usual=Usual("remember other sites' answers in this file", ("check",)),
    )
    external_cache_age: float = EXTERNAL.option(
        7.0,
        ValueType(values.age, "AGE"),
        "How long a good answer is remembered: days, or with a unit, as `12h`",
        default_text="7d",
    )
    external_grace: int = EXTERNAL.option(
        0, count(0), "A link to another site counts for `fail_on` only once it has failed in this many runs in a row"
    )

    redis_url: str | None = SHARING.option(
        None,
        ValueType(values.optional(credentials.redis_url), "URL"),
        "The Redis server through which processes share one crawl, or `env:NAME`",
    )
    crawl_id: str | None = SHARING.option(
        None,
        ValueType(values.optional(vocabulary.word), "NAME"),
        "The name of the shared crawl. A lead with several `workers` makes one up if none is given",
    )
    workers: int = SHARING.option(
        1,
        count(1),
        "How many processes to run, this one included. If neither it nor `redis_url` is given, crawlkit adds "
        "processes when that speeds the crawl up",
    )

    sitemap: bool | str = OUTPUTS.option(
        True,
        ValueType(vocabulary.switch_or_path, "BOOL|FILE", switch=True, is_path=True),
        "Write sitemap.xml. A path puts it outside `out`",
    )
    sitemap_name: str = OUTPUTS.option(
        "sitemap",
        ValueType(vocabulary.file_stem, "NAME"),
        "Name of the sitemap files: `sitemap.xml`, or over a limit `sitemap1.xml`, `sitemap2.xml`…",
    )
    sitemap_index_name: str | None = OUTPUTS.option(
        None,
        ValueType(values.optional(vocabulary.file_stem), "NAME"),
        "Name of the sitemap index. Naming it always writes one",
        default_text="sitemap",
    )
    sitemap_numbered: bool = OUTPUTS.option(False, BOOLEAN, "Number the sitemap files even if there is only one")
    sitemap_url: str | None = OUTPUTS.option(
        None,
        ValueType(values.optional(addresses.folder_url), "URL"),
        "Public URL of the folder that holds the sitemap files, for the index; else the site's root",
    )
    sitemap_max_urls: int = OUTPUTS.option(
        50_000,
        ValueType(values.integer(1, cap=50_000), "N"),
        "URLs per sitemap file, capped at the protocol's 50,000",
    )
    sitemap_max_mb: float = OUTPUTS.option(
        50.0,
        ValueType(values.number(cap=50, exclusive=True), "MB"),
        "Size of a sitemap file, capped at the protocol's 50",
    )
    sitemap_tags: tuple[str, ...] = OUTPUTS.option(
        (),
        many(vocabulary.sitemap_tags, "RULE"),
        "Rules `(lastmod|changefreq|priority) VALUE (default|REGEX)`. The last matching regex wins",
    )
    sitemap_gzip: bool = OUTPUTS.option(False, BOOLEAN, "Compress the sitemap files")
    sitemap_force: bool = OUTPUTS.option(
        False, BOOLEAN, "Replace a published sitemap with just what this crawl found, whatever it loses"
    )
    graph: bool = OUTPUTS.option(True, BOOLEAN, "Write graph.json")
    report: bool = OUTPUTS.option(True, BOOLEAN, "Write report.html")
    logs: tuple[str, ...] = OUTPUTS.option(
        (),
        many(vocabulary.logs, "LOG"),
        "Logs to write: `all`, or any of " + ", ".join(f"`{log}`" for log in vocabulary.LOGS),
    )
    log_formats: tuple[str, ...] = OUTPUTS.option(
        ("csv",), many(vocabulary.log_formats, "FORMAT"), "Any of `console`, `csv`, `xml`"
    )
    log_dir: str | None = OUTPUTS.option(None, FOLDER, "Folder for the log files", default_text="<out>/logs")
    log_rewrite: bool = OUTPUTS.option(
        False, BOOLEAN, "Overwrite the logs, instead of adding `name.1.csv`, `name.2.csv`…"
    )
    log_keep: int = OUTPUTS.option(100, count(1), "How many files of each log to keep")
    csv_separator: str = OUTPUTS.option(
        ",", ValueType(vocabulary.separator, "CHAR"), "Separator in CSV logs: one character, or `tab`"
    )

    checks: tuple[Any, ...] = CHECKS.option(
        (),
        many(read_checks, "NAME"),
        "More checks: `all`, kinds, the groups `indexing`, `content`, `links`, `delivery` and `changes`, "
        "or the import path of your own",
        usual=Usual("more checks: all, a group, or a kind", ("crawl",)),
    )
    skip_checks: tuple[str, ...] = CHECKS.option(
        (),
        many(read_names, "NAME"),
        "Kinds or groups to leave out",
        usual=Usual("kinds of findings to leave out", ("check",)),
    )
    check_limits: dict[str, str] = CHECKS.option(
        {}, many(read_limits, "KIND=LIMIT"), "Other limits for checks, such as `thin_content=100`", on_resume="free"
    )
    check_anchors: bool = CHECKS.option(True, BOOLEAN, "Report links to a missing `#fragment`")
    check_html: bool = CHECKS.option(False, BOOLEAN, "Report unclosed and stray tags. The `bad_html` log turns it on")
    check_soft_404: bool = CHECKS.option(
        False,
        BOOLEAN,
        "Compare every page with the site's not-found page, not only those that say so. Given as `false`, none is",
    )
    check_seo: bool = CHECKS.option(
        False, BOOLEAN, "Report missing or duplicate titles, bad canonicals and unindexable sitemap entries"
    )

    link_handlers: tuple[Any, ...] = EXTENSIONS.option(
        (), _IMPORT_PATHS, "Handlers that get each link as it is extracted", on_resume="free"
    )
    link_extractors: tuple[Any, ...] = EXTENSIONS.option(
        (), _IMPORT_PATHS, "Extractors that find more links in a response"
    )
    link_transformers: tuple[Any, ...] = EXTENSIONS.option(
        (), _IMPORT_PATHS, "Transformers that rewrite a page's links, in order"
    )
    link_filters: tuple[Any, ...] = EXTENSIONS.option(
        (), _IMPORT_PATHS, "Filters that a link must pass to be requested"
    )


DECLARED: dict[str, Option] = {name: field.metadata[0] for name, field in Fields.model_fields.items()}
