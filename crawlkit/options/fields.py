"""Every option, declared once. Flags, settings, profiles, the reference page and what an option affects come from here.

To add an option, add a field to `Fields`, and run `python -m crawlkit.options.reference > docs/options.md`.
"""

# ruff: noqa: RUF009 (`option` returns a dataclass field)

from dataclasses import dataclass, fields
from typing import Any, Literal

from crawlkit import __version__
from crawlkit.options import addresses, credentials, values, vocabulary
from crawlkit.options.checks import SWITCHES, read_checks, read_fail_on, read_limits, read_names
from crawlkit.options.declaration import (
    BOOLEAN,
    FILE,
    FOLDER,
    OUTPUT_FOLDER,
    SECONDS,
    Affects,
    Option,
    StockSetting,
    Usual,
    ValueType,
    choice,
    count,
    many,
    option,
)

PREVIOUS = "previous"  # as `baseline`, the crawl that was in `out` before this one

# The headings of the reference page and of `--help-all`.
_START = "Start and finish"
_SCOPE = "Scope"
_LINKS = "Links"
_HTTP = "HTTP"
_EXTERNAL = "Links to other sites"
_SHARING = "Shared crawls"
_OUTPUTS = "Outputs"
_CHECKS = "Checks"
_EXTENSIONS = "Extensions"


def _without_objects(members: tuple[Any, ...]) -> tuple[str, ...]:
    return tuple(member for member in members if isinstance(member, str))


_PATHS = ValueType(vocabulary.paths, "PATH", repeatable=True, path="read")
_IMPORT_PATHS = ValueType(vocabulary.extensions, "IMPORT_PATH", repeatable=True, public=_without_objects)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Fields:
    """The options with their types and declarations. `Options` adds the methods."""

    url: tuple[str, ...] = option(
        _START,
        (),
        many(addresses.start_urls, "URL"),
        "Start URLs. One with no scheme gets https, or http for localhost and IP addresses",
        affects=Affects.REACH | Affects.SITEMAP,
        any_spider=True,
    )
    urls_file: str | None = option(
        _START,
        None,
        FILE,
        "More start URLs, as text, CSV or a sitemap. A second column is where each should redirect to",
        affects=Affects.REACH | Affects.SITEMAP,
        usual=Usual("start from the URLs in a list or table", ("crawl",)),
    )
    urls_columns: tuple[str, ...] = option(
        _START,
        (),
        ValueType(vocabulary.columns, "COLUMN[,COLUMN]"),
        "The column of `urls_file` that holds the URLs, and that of their targets, by heading or number",
        affects=Affects.REACH,
    )
    follow: bool = option(
        _START,
        True,
        BOOLEAN,
        "Follow links. If false, request only the start URLs and their redirects",
        affects=Affects.REACH | Affects.SITEMAP,
    )
    folder: str | None = option(
        _START,
        None,
        FOLDER,
        "Answer requests for the start host from this folder, as a static host would",
        affects=Affects.REACH | Affects.READING | Affects.HANDLER,
        in_worker="none",
        usual=Usual("crawl a built site on disk", ("crawl",)),
    )
    sources: tuple[str, ...] = option(
        _START,
        (),
        _PATHS,
        "Folders or files that the site is built from. Findings then name source lines, for `crawlkit fix` too",
        affects=Affects.NOTHING,
        usual=Usual("name each fault's line in these source files", ("crawl",)),
    )
    files: tuple[str, ...] = option(
        _START,
        (),
        _PATHS,
        "In place of a site, check these Markdown and HTML files or folders, as `crawlkit check` does",
        affects=Affects.REACH,
    )
    out: str | None = option(
        _START,
        None,
        OUTPUT_FOLDER,
        "Output folder; `{job}`, `{spider}` and `{date}` are filled in",
        affects=Affects.NOTHING,
        on_resume="reset",
        any_spider=True,
        default_text="crawls/<host>",
        usual=Usual("the folder for the results"),
    )
    profile: str | tuple[str, ...] | None = option(
        _START,
        None,
        ValueType(vocabulary.profiles, "NAME", repeatable=True, path="read", is_word=vocabulary.is_profile_word),
        "`polite`, `fast`, `audit`, `ci`, `sitemap`, a TOML file or a `setting.conf`. Several merge, and the last wins",
        affects=Affects.NOTHING,
        any_spider=True,
        in_worker="own",
        usual=Usual("polite, fast, audit, ci, sitemap, or a file", ("crawl",)),
    )
    resume: bool = option(
        _START,
        False,
        BOOLEAN,
        "Carry on the unfinished crawl in `out`, with its stored options",
        affects=Affects.NOTHING,
        on_resume="reset",
        needs_out=True,
        usual=Usual("carry on an unfinished crawl", ("crawl",)),
    )
    incremental: bool = option(
        _START,
        False,
        BOOLEAN,
        "Ask only for what changed since the previous crawl in `out`",
        affects=Affects.NOTHING,
        needs_out=True,
    )
    changed_only: bool = option(
        _START,
        False,
        BOOLEAN,
        "Give `on_page`, `pages()` and feeds only the pages whose text is new or changed. Turns on `content` and "
        "`incremental`",
        affects=Affects.NOTHING,
        on_resume="fixed",
        needs_out=True,
    )
    fail_on: tuple[str, ...] = option(
        _START,
        (),
        many(read_fail_on, "KIND"),
        "Kinds or groups of findings that give exit 1, or `all`. `KIND:internal` counts only URLs in scope",
        affects=Affects.NOTHING,
        any_spider=True,
        usual=Usual("exit 1 for findings of this kind"),
    )
    baseline: str | None = option(
        _START,
        None,
        ValueType(FILE.read, "PATH", path="read", is_word=lambda name: name == PREVIOUS),
        "An earlier `out` folder or crawl.db, `previous`, or a baseline file: only new findings count for `fail_on`",
        affects=Affects.NOTHING,
        any_spider=True,
        usual=Usual("fail only on what this earlier result lacks"),
    )
    ignore: tuple[str, ...] = option(
        _START,
        (),
        many(vocabulary.regexes, "REGEX"),
        "Leave out findings whose URL matches",
        affects=Affects.VERDICTS,
        on_resume="free",
        any_spider=True,
        usual=Usual("leave out findings whose URL matches"),
    )
    ignore_file: tuple[str, ...] = option(
        _START,
        (),
        ValueType(vocabulary.paths, "FILE", repeatable=True, path="read"),
        "A file with an `ignore` regex on each line, and comments after `#`",
        affects=Affects.VERDICTS,
        on_resume="free",
        any_spider=True,
        usual=Usual("a file of such regexes", ("check",)),
    )
    accept: tuple[str, ...] = option(
        _START,
        (),
        many(vocabulary.accept, "RULE"),
        "Rules `URL_REGEX STATUS,…`: take those answers as good",
        affects=Affects.VERDICTS,
        on_resume="free",
        any_spider=True,
        usual=Usual("take an answer as good: 'URL_REGEX STATUS'", ("check",)),
    )
    quiet: bool = option(
        _START,
        False,
        BOOLEAN,
        "Print only errors and warnings",
        affects=Affects.NOTHING,
        on_resume="reset",
        any_spider=True,
        in_worker="own",
        usual=Usual("print no progress, notices or summary"),
    )

    max_depth: int = option(
        _SCOPE,
        -1,
        count(-1),
        "Fetch up to this many links away from a start URL; -1 is no limit",
        affects=Affects.REACH | Affects.SITEMAP,
        stock=StockSetting("DEPTH_LIMIT", if_zero=-1),
        usual=Usual("go at most this many links from the start", ("crawl",)),
    )
    max_pages: int = option(
        _SCOPE,
        0,
        count(0),
        "Request at most this many URLs; 0 is no limit",
        affects=Affects.REACH | Affects.SITEMAP,
        usual=Usual("request at most this many URLs", ("crawl",)),
    )
    max_seconds: float = option(
        _SCOPE,
        0.0,
        SECONDS,
        "Stop after this long, as an interrupt does; 0 is no limit",
        affects=Affects.NOTHING,
        on_resume="reset",
        in_worker="own",
    )
    max_variants: int = option(
        _SCOPE,
        0,
        count(0),
        "Request at most this many distinct queries of one path; 0 is no limit",
        affects=Affects.REACH | Affects.SITEMAP,
    )
    detect_traps: bool = option(
        _SCOPE,
        True,
        BOOLEAN,
        "Stop following a series of pages that has long shown nothing new, such as a calendar",
        affects=Affects.REACH | Affects.READING | Affects.SITEMAP,
    )
    subdomains: bool = option(
        _SCOPE,
        False,
        BOOLEAN,
        "Also crawl the subdomains of the start host, ignoring its `www.`",
        affects=Affects.REACH | Affects.SCOPE | Affects.SITEMAP,
        any_spider=True,
        usual=Usual("also crawl the site's subdomains", ("crawl",)),
    )
    domain_regex: str | None = option(
        _SCOPE,
        None,
        ValueType(values.optional(values.regex), "REGEX"),
        "Crawl the hosts whose name matches this regex, in place of the start hosts",
        affects=Affects.REACH | Affects.SCOPE | Affects.SITEMAP,
        any_spider=True,
    )
    stay_under: bool = option(
        _SCOPE,
        False,
        BOOLEAN,
        "Crawl only below the start URL's folder",
        affects=Affects.REACH | Affects.SCOPE | Affects.SITEMAP,
        any_spider=True,
        usual=Usual("crawl only below the start URL's folder", ("crawl",)),
    )
    check_external: bool = option(
        _SCOPE,
        False,
        BOOLEAN,
        "Request each link to another site once, for its status",
        affects=Affects.VERDICTS,
        usual=Usual("also check links to other sites"),
    )
    filters: tuple[str, ...] = option(
        _SCOPE,
        (),
        many(vocabulary.filters, "RULE"),
        "Rules `(regexp|get|ext) (exclude|include|skip) VALUE`",
        affects=Affects.REACH | Affects.SITEMAP,
        any_spider=True,
        usual=Usual("leave URLs out: 'regexp exclude /tag/'"),
    )
    ignore_query: bool = option(
        _SCOPE, False, BOOLEAN, "Drop the query from every link", affects=Affects.LINKS | Affects.SITEMAP
    )
    drop_params: tuple[str, ...] = option(
        _SCOPE,
        (),
        many(values.words, "NAME"),
        "Query and path parameters to drop, globs allowed: `utm_*,sid`",
        affects=Affects.LINKS | Affects.SITEMAP,
    )
    nofollow: bool = option(
        _SCOPE,
        False,
        BOOLEAN,
        "Obey `nofollow` in `rel`, meta robots and `X-Robots-Tag`",
        affects=Affects.REACH | Affects.SITEMAP,
        any_spider=True,
    )

    tags: tuple[str, ...] = option(
        _LINKS,
        ("all",),
        many(vocabulary.tags, "TAG"),
        "Where links are read: `links` (clickable), `all` (assets too), or pairs like `img:data-src`",
        affects=Affects.LINKS | Affects.SITEMAP,
        any_spider=True,
    )
    base_tag: str = option(
        _LINKS,
        "base:href",
        ValueType(vocabulary.tag_pair, "TAG:ATTR"),
        "The element and attribute that set a page's base URL",
        affects=Affects.LINKS,
    )
    base_choice: Literal["first", "last"] = option(
        _LINKS, "first", choice("first", "last"), "Which occurrence of `base_tag` counts", affects=Affects.LINKS
    )
    base_headers: tuple[str, ...] = option(
        _LINKS,
        (),
        many(vocabulary.header_names, "NAME"),
        "Headers that set the base, highest priority first: `Content-Base,Content-Location`",
        affects=Affects.LINKS,
    )
    sitemap_sources: tuple[str, ...] = option(
        _LINKS,
        (),
        many(addresses.sitemap_sources, "SOURCE"),
        "Also crawl what sitemaps list: `robots`, `hierarchical`, or sitemap URLs",
        affects=Affects.REACH | Affects.SITEMAP,
    )
    sitemap_depth: int = option(
        _LINKS,
        -1,
        count(-1),
        "How many folders down `hierarchical` looks; 0 is the root alone, -1 is no limit",
        affects=Affects.REACH | Affects.SITEMAP,
    )
    sitemap_delay: float = option(
        _LINKS, 0.0, SECONDS, "Wait before each file that a sitemap index lists", affects=Affects.NOTHING
    )
    extract: dict[str, str] = option(
        _LINKS,
        {},
        many(vocabulary.extract, "NAME=SELECTOR"),
        "Fields to scrape from each page: `title=h1`, `price=float:.price`, `logo=img@src`",
        affects=Affects.READING,
    )
    content: bool = option(
        _LINKS,
        False,
        BOOLEAN,
        "Store each page's own text as Markdown, and write content.jsonl and changes.jsonl",
        affects=Affects.READING,
        needs_out=True,
    )
    bodies: tuple[str, ...] = option(
        _LINKS,
        (),
        many(vocabulary.media_types, "TYPE"),
        "Media types to download for `on_page` and `pages()`, besides HTML: `application/pdf`, `image/*`",
        affects=Affects.READING,
        needs_scrapy=True,
    )
    render: bool = option(
        _LINKS,
        False,
        BOOLEAN,
        "Load pages in Chromium and read the links that scripts add",
        affects=Affects.LINKS | Affects.SITEMAP | Affects.HANDLER,
        needs_scrapy=True,
        usual=Usual("run each page's scripts in Chromium", ("crawl",)),
    )
    browser: str | None = option(
        _LINKS,
        None,
        ValueType(FILE.read, "FILE", path="read", is_word=vocabulary.is_program_name),
        "The Chromium program for `render`, if it is not on the path",
        affects=Affects.NOTHING,
        in_worker="own",
    )

    concurrency: int = option(
        _HTTP,
        8,
        count(1),
        "How many requests a host gets at once",
        affects=Affects.NOTHING,
        any_spider=True,
        stock=StockSetting("CONCURRENT_REQUESTS_PER_DOMAIN"),
        usual=Usual("requests at once to one host (8)"),
    )
    delay: float = option(
        _HTTP,
        0.0,
        SECONDS,
        "Least time between the starts of two requests to a host. A larger `Crawl-delay` wins",
        affects=Affects.NOTHING,
        any_spider=True,
        stock=StockSetting("DOWNLOAD_DELAY", site_spider_only=True),
        usual=Usual("least time between requests to a host"),
    )
    delay_scope: Literal["host", "lane"] = option(
        _HTTP,
        "host",
        choice("host", "lane"),
        "With `lane`, `delay` applies to each parallel request by itself",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    retries: int = option(
        _HTTP,
        2,
        count(0),
        "Further tries after a connection error, 408, 429, 500, 502, 503, 504, 522 or 524",
        affects=Affects.NOTHING,
        any_spider=True,
        stock=StockSetting("RETRY_TIMES"),
        usual=Usual("further tries after a failure (2)", ("check",)),
    )
    retry_delay: float = option(
        _HTTP,
        1.0,
        SECONDS,
        "Wait before the first retry; it doubles each time",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    outage_wait: float = option(
        _HTTP,
        120.0,
        SECONDS,
        "How long to wait for a host that has stopped answering, before the crawl stops with exit 3",
        affects=Affects.NOTHING,
    )
    max_redirects: int = option(
        _HTTP,
        10,
        count(0),
        "Hops in one redirect chain",
        affects=Affects.REACH,
        stock=StockSetting("REDIRECT_MAX_TIMES"),
    )
    timeout: float = option(
        _HTTP,
        30.0,
        ValueType(values.number(exclusive=True), "SECONDS"),
        "Time allowed for a whole response",
        affects=Affects.NOTHING,
        stock=StockSetting("DOWNLOAD_TIMEOUT"),
        usual=Usual("time allowed for a response (30)", ("check",)),
    )
    max_bytes: int = option(
        _HTTP,
        50 * 2**20,
        ValueType(values.size, "SIZE"),
        "Largest body, after decompression: a number of bytes, or with a unit, as `10MB`",
        affects=Affects.READING | Affects.VERDICTS,
        stock=StockSetting("DOWNLOAD_MAXSIZE", if_zero=2**40),
        default_text="50MiB",
    )
    user_agent: str = option(
        _HTTP,
        f"crawlkit/{__version__}",
        ValueType(vocabulary.user_agent, "TEXT"),
        "The `User-Agent` header",
        affects=Affects.READING,
        on_resume="free",
        any_spider=True,
        stock=StockSetting("USER_AGENT"),
        default_text="crawlkit/<version>",
    )
    robots: bool = option(
        _HTTP,
        True,
        BOOLEAN,
        "Obey robots.txt. With `folder`, only if this is given",
        affects=Affects.REACH | Affects.SITEMAP,
        needs_scrapy=True,
        any_spider=True,
        stock=StockSetting("ROBOTSTXT_OBEY"),
    )
    robots_agent: str = option(
        _HTTP,
        "crawlkit",
        ValueType(vocabulary.robots_agent, "NAME"),
        "The name to look for in robots.txt. It follows `user_agent` unless given",
        affects=Affects.REACH | Affects.READING | Affects.SITEMAP,
        any_spider=True,
    )
    headers: dict[str, str] = option(
        _HTTP,
        {},
        many(credentials.headers, "NAME:VALUE"),
        "Headers for the start hosts alone. A value `env:NAME` is read from the environment",
        affects=Affects.NOTHING,
        in_worker="required",
        secret=True,
    )
    auth: str | None = option(
        _HTTP,
        None,
        ValueType(values.optional(credentials.auth), "USER:PASSWORD"),
        "Basic authentication for the start hosts alone, or `env:NAME`",
        affects=Affects.NOTHING,
        in_worker="required",
        secret=True,
        usual=Usual("sign in with Basic authentication", ("crawl",)),
    )
    cookies: dict[str, str] = option(
        _HTTP,
        {},
        many(credentials.cookies, "NAME=VALUE"),
        "Cookies for the start hosts alone. A value `env:NAME` is read from the environment",
        affects=Affects.NOTHING,
        in_worker="required",
        secret=True,
    )
    cookies_file: str | None = option(
        _HTTP,
        None,
        FILE,
        "A Netscape cookies.txt or a Playwright storage state, to crawl with its session",
        affects=Affects.NOTHING,
        in_worker="none",
        secret=True,
    )
    login_url: str | None = option(
        _HTTP,
        None,
        ValueType(values.optional(addresses.url), "URL"),
        "The page with the form to sign in through",
        affects=Affects.NOTHING,
        in_worker="none",
    )
    login: dict[str, str] = option(
        _HTTP,
        {},
        many(credentials.login, "NAME=VALUE"),
        "The fields to fill in at `login_url`. A value `env:NAME` is read from the environment",
        affects=Affects.NOTHING,
        in_worker="none",
        secret=True,
    )
    visit: tuple[str, ...] = option(
        _HTTP,
        (),
        many(vocabulary.visit, "PATTERN"),
        "With credentials, the links to follow, as paths like `/wiki/**?page&sort`. `resume` adds to them",
        affects=Affects.REACH | Affects.SITEMAP,
        on_resume="free",
        usual=Usual("signed in, follow the links that match", ("crawl",)),
    )
    read_only: bool = option(
        _HTTP,
        False,
        BOOLEAN,
        "The credentials can change nothing, so follow every link with them",
        affects=Affects.REACH | Affects.SITEMAP,
        on_resume="free",
        usual=Usual("this login can change nothing, so follow every link", ("crawl",)),
    )
    allow_actions: tuple[str, ...] = option(
        _HTTP,
        (),
        many(vocabulary.regexes, "REGEX"),
        "With credentials, request matching URLs although they look as if they change something",
        affects=Affects.REACH,
    )
    verify_tls: bool = option(
        _HTTP,
        True,
        BOOLEAN,
        "Verify TLS certificates",
        affects=Affects.VERDICTS,
        on_resume="free",
        stock=StockSetting("DOWNLOAD_VERIFY_CERTIFICATES"),
    )
    ca_file: str | None = option(
        _HTTP,
        None,
        FILE,
        "A PEM file of the certificates to trust. It wins over `ca_dir`",
        affects=Affects.HANDLER,
        on_resume="free",
        in_worker="either",
        paired_with="ca_dir",
    )
    ca_dir: str | None = option(
        _HTTP,
        None,
        FOLDER,
        "A folder of certificates to trust, as `openssl rehash` leaves it",
        affects=Affects.HANDLER,
        on_resume="free",
        in_worker="either",
        paired_with="ca_file",
    )
    client_cert: str | None = option(
        _HTTP,
        None,
        FILE,
        "A PEM certificate to show to the start hosts alone",
        affects=Affects.HANDLER,
        on_resume="free",
        in_worker="either",
        paired_with="client_key",
    )
    client_key: str | None = option(
        _HTTP,
        None,
        FILE,
        "The PEM key of `client_cert`, if it is not in that file",
        affects=Affects.NOTHING,
        in_worker="either",
        paired_with="client_cert",
    )
    http2: bool = option(_HTTP, True, BOOLEAN, "Use HTTP/2 where an https server offers it", affects=Affects.NOTHING)
    proxy: str | None = option(
        _HTTP,
        None,
        ValueType(values.optional(credentials.proxy), "URL", public=credentials.without_password),
        "An HTTP or SOCKS proxy, in place of those that the environment names, or `env:NAME`",
        affects=Affects.HANDLER,
        on_resume="free",
        in_worker="required",
    )
    resolve: tuple[str, ...] = option(
        _HTTP,
        (),
        many(addresses.resolve_entries, "HOST:PORT:ADDRESS"),
        "Connect to this address for that host and port, to crawl a new server under the live name",
        affects=Affects.HANDLER,
    )
    bind: str | None = option(
        _HTTP,
        None,
        ValueType(values.optional(vocabulary.word), "ADDRESS"),
        "Source IP address, interface or host name",
        affects=Affects.HANDLER,
        on_resume="free",
        in_worker="own",
    )
    private_hosts: bool | None = option(
        _HTTP,
        None,
        ValueType(values.boolean_or_auto, "BOOL|auto", switch=True),
        "Let links lead to loopback and private addresses. `auto` allows it only if a start URL is on one",
        affects=Affects.REACH,
        default_text="auto",
    )

    check_external_anchors: bool = option(
        _EXTERNAL,
        False,
        BOOLEAN,
        "Read other sites' pages, and report links to a missing `#fragment`. It turns `check_external` on",
        affects=Affects.READING | Affects.VERDICTS,
        idle_without="check_external",
        usual=Usual("also check #fragments on other sites", ("check",)),
    )
    host_headers: dict[str, dict[str, str]] = option(
        _EXTERNAL,
        {},
        many(credentials.host_headers, "RULE"),
        "Rules `HOST NAME: VALUE`: a header for that host alone. A value `env:NAME` is read from the environment",
        affects=Affects.NOTHING,
        in_worker="required",
        secret=True,
        usual=Usual("a header for one host: 'HOST NAME: VALUE'", ("check",)),
    )
    external_cache: str | None = option(
        _EXTERNAL,
        None,
        ValueType(FILE.read, "FILE", path="written"),
        "A file that remembers good answers from other sites, and since when a link has failed",
        affects=Affects.NOTHING,
        idle_without="check_external",
        usual=Usual("remember other sites' answers in this file", ("check",)),
    )
    external_cache_age: float = option(
        _EXTERNAL,
        7.0,
        ValueType(values.age, "AGE"),
        "How long a good answer is remembered: days, or with a unit, as `12h`",
        affects=Affects.NOTHING,
        default_text="7d",
    )
    external_grace: int = option(
        _EXTERNAL,
        0,
        count(0),
        "A link to another site counts for `fail_on` only once it has failed in this many runs in a row",
        affects=Affects.NOTHING,
    )

    redis_url: str | None = option(
        _SHARING,
        None,
        ValueType(values.optional(credentials.redis_url), "URL", public=credentials.without_password),
        "The Redis server through which processes share one crawl, or `env:NAME`",
        affects=Affects.HANDLER,
        needs_scrapy=True,
        on_resume="free",
        in_worker="own",
    )
    crawl_id: str | None = option(
        _SHARING,
        None,
        ValueType(values.optional(vocabulary.word), "NAME"),
        "The name of the shared crawl. A lead with several `workers` makes one up if none is given",
        affects=Affects.NOTHING,
        in_worker="own",
    )
    workers: int = option(
        _SHARING,
        1,
        count(1),
        "How many processes to run, this one included. If neither it nor `redis_url` is given, crawlkit adds "
        "processes when that speeds the crawl up",
        affects=Affects.NOTHING,
        in_worker="own",
    )

    sitemap: bool | str = option(
        _OUTPUTS,
        True,
        ValueType(vocabulary.switch_or_path, "BOOL|FILE", switch=True, path="written"),
        "Write sitemap.xml. A path puts it outside `out`",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    sitemap_name: str = option(
        _OUTPUTS,
        "sitemap",
        ValueType(vocabulary.file_stem, "NAME"),
        "Name of the sitemap files: `sitemap.xml`, or over a limit `sitemap1.xml`, `sitemap2.xml`…",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    sitemap_index_name: str | None = option(
        _OUTPUTS,
        None,
        ValueType(values.optional(vocabulary.file_stem), "NAME"),
        "Name of the sitemap index. Naming it always writes one",
        affects=Affects.NOTHING,
        any_spider=True,
        default_text="sitemap",
    )
    sitemap_numbered: bool = option(
        _OUTPUTS,
        False,
        BOOLEAN,
        "Number the sitemap files even if there is only one",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    sitemap_url: str | None = option(
        _OUTPUTS,
        None,
        ValueType(values.optional(addresses.folder_url), "URL"),
        "Public URL of the folder that holds the sitemap files, for the index; else the site's root",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    sitemap_max_urls: int = option(
        _OUTPUTS,
        50_000,
        ValueType(values.integer(1, cap=50_000), "N"),
        "URLs per sitemap file, capped at the protocol's 50,000",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    sitemap_max_mb: float = option(
        _OUTPUTS,
        50.0,
        ValueType(values.number(cap=50, exclusive=True), "MB"),
        "Size of a sitemap file, capped at the protocol's 50",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    sitemap_tags: tuple[str, ...] = option(
        _OUTPUTS,
        (),
        many(vocabulary.sitemap_tags, "RULE"),
        "Rules `(lastmod|changefreq|priority) VALUE (default|REGEX)`. The last matching regex wins",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    sitemap_gzip: bool = option(
        _OUTPUTS, False, BOOLEAN, "Compress the sitemap files", affects=Affects.NOTHING, any_spider=True
    )
    sitemap_force: bool = option(
        _OUTPUTS,
        False,
        BOOLEAN,
        "Replace a published sitemap with just what this crawl found, whatever it loses",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    graph: bool = option(_OUTPUTS, True, BOOLEAN, "Write graph.json", affects=Affects.NOTHING, any_spider=True)
    report: bool = option(_OUTPUTS, True, BOOLEAN, "Write report.html", affects=Affects.NOTHING, any_spider=True)
    logs: tuple[str, ...] = option(
        _OUTPUTS,
        (),
        many(vocabulary.logs, "LOG"),
        "Logs to write: `all`, or any of " + ", ".join(f"`{log}`" for log in vocabulary.LOGS),
        affects=Affects.NOTHING,
        any_spider=True,
        needs_out=True,
    )
    log_formats: tuple[str, ...] = option(
        _OUTPUTS,
        ("csv",),
        many(vocabulary.log_formats, "FORMAT"),
        "Any of `console`, `csv`, `xml`",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    log_dir: str | None = option(
        _OUTPUTS,
        None,
        OUTPUT_FOLDER,
        "Folder for the log files",
        affects=Affects.NOTHING,
        any_spider=True,
        default_text="<out>/logs",
    )
    log_rewrite: bool = option(
        _OUTPUTS,
        False,
        BOOLEAN,
        "Overwrite the logs, instead of adding `name.1.csv`, `name.2.csv`…",
        affects=Affects.NOTHING,
        any_spider=True,
    )
    log_keep: int = option(
        _OUTPUTS, 100, count(1), "How many files of each log to keep", affects=Affects.NOTHING, any_spider=True
    )
    csv_separator: str = option(
        _OUTPUTS,
        ",",
        ValueType(vocabulary.separator, "CHAR"),
        "Separator in CSV logs: one character, or `tab`",
        affects=Affects.NOTHING,
        any_spider=True,
    )

    checks: tuple[Any, ...] = option(
        _CHECKS,
        (),
        ValueType(read_checks, "NAME", repeatable=True, public=_without_objects),
        "More checks: `all`, kinds, the groups `indexing`, `content`, `links`, `delivery` and `changes`, "
        "or the import path of your own",
        affects=Affects.CHECKS,
        in_worker="none",
        usual=Usual("more checks: all, a group, or a kind", ("crawl",)),
    )
    skip_checks: tuple[str, ...] = option(
        _CHECKS,
        (),
        many(read_names, "NAME"),
        "Kinds or groups to leave out",
        affects=Affects.CHECKS,
        usual=Usual("kinds of findings to leave out", ("check",)),
    )
    check_limits: dict[str, str] = option(
        _CHECKS,
        {},
        many(read_limits, "KIND=LIMIT"),
        "Other limits for checks, such as `thin_content=100`",
        affects=Affects.VERDICTS,
        on_resume="free",
    )

    link_handlers: tuple[Any, ...] = option(
        _EXTENSIONS,
        (),
        _IMPORT_PATHS,
        "Handlers that get each link as it is extracted",
        affects=Affects.NOTHING,
        needs_scrapy=True,
        in_worker="none",
    )
    link_extractors: tuple[Any, ...] = option(
        _EXTENSIONS,
        (),
        _IMPORT_PATHS,
        "Extractors that find more links in a response",
        affects=Affects.LINKS | Affects.SITEMAP,
        needs_scrapy=True,
        in_worker="none",
    )
    link_transformers: tuple[Any, ...] = option(
        _EXTENSIONS,
        (),
        _IMPORT_PATHS,
        "Transformers that rewrite a page's links, in order",
        affects=Affects.LINKS | Affects.SITEMAP,
        needs_scrapy=True,
        in_worker="none",
    )
    link_filters: tuple[Any, ...] = option(
        _EXTENSIONS,
        (),
        _IMPORT_PATHS,
        "Filters that a link must pass to be requested",
        affects=Affects.REACH | Affects.SITEMAP,
        needs_scrapy=True,
        any_spider=True,
        in_worker="none",
    )


def _switch(name: str) -> Option:
    """Declare one of the other spellings of `checks` and `skip_checks`."""
    kinds = ", ".join(f"`{kind}`" for kind in SWITCHES[name])
    return Option(
        _CHECKS, None, BOOLEAN, f"Add {kinds} to `checks`, or if false to `skip_checks`", affects=Affects.CHECKS
    )


DECLARED: dict[str, Option] = {field.name: field.metadata["option"] for field in fields(Fields)}
# Every name that a user may give. The switches are spellings of `checks` and `skip_checks`, and are not kept.
ACCEPTED = DECLARED | {name: _switch(name) for name in SWITCHES}


def affecting(effects: Affects) -> list[str]:
    """Return the names of the options that have any of these effects, in the order of their declarations."""
    return [name for name, declared in DECLARED.items() if declared.affects & effects]
