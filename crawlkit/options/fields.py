"""Every option, declared once. Flags, settings, profiles and the reference page all come from here."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict

from crawlkit import __version__
from crawlkit.options import addresses, credentials, values, vocabulary
from crawlkit.options.declaration import BOOLEAN, FILE, FOLDER, SECONDS, Form, Option, choice, count, many

START = "Start and finish"
SCOPE = "Scope"
LINKS = "Links"
HTTP = "HTTP"
SHARING = "Shared crawls"
OUTPUTS = "Outputs"
CHECKS = "Checks"
EXTENSIONS = "Extensions"

_IMPORT_PATHS = many(vocabulary.extensions, "IMPORT_PATH")


class Fields(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, defer_build=True)

    url: Annotated[
        tuple[str, ...],
        Option(
            START,
            many(addresses.start_urls, "URL"),
            "Start URLs. With no scheme: https, or http for localhost and IP addresses",
            "fixed",
        ),
    ] = ()
    urls_file: Annotated[
        str | None,
        Option(
            START,
            FILE,
            "More start URLs, as text or CSV. A second column is where each should redirect to",
            "fixed",
        ),
    ] = None
    follow: Annotated[
        bool,
        Option(
            START, BOOLEAN, "Follow links. If false, request only the start URLs and their redirects", "fixed"
        ),
    ] = True
    folder: Annotated[
        str | None,
        Option(
            START,
            FOLDER,
            "Answer requests for the start host from this folder, as a static host would",
            "fixed",
        ),
    ] = None
    out: Annotated[
        str | None,
        Option(
            START,
            FOLDER,
            "Output folder; `{job}` and `{date}` are filled in",
            "reset",
            default_text="crawls/<host>",
        ),
    ] = None
    profile: Annotated[
        str | None,
        Option(
            START,
            Form(values.optional(values.path), "NAME"),
            "`polite`, `fast`, `audit`, `ci`, `sitemap`, a TOML file or a `setting.conf`",
        ),
    ] = None
    resume: Annotated[
        bool,
        Option(START, BOOLEAN, "Carry on the unfinished crawl in `out`, with its stored options", "reset"),
    ] = False
    incremental: Annotated[
        bool, Option(START, BOOLEAN, "Ask only for what changed since the previous crawl in `out`")
    ] = False
    fail_on: Annotated[
        tuple[str, ...],
        Option(
            START,
            many(vocabulary.finding_kinds, "KIND"),
            "Finding kinds that give exit 1, or `all`. `KIND:internal` counts only URLs in scope",
        ),
    ] = ()
    baseline: Annotated[
        str | None,
        Option(
            START, FOLDER, "An earlier `out` folder, or `previous`: only new findings count for `fail_on`"
        ),
    ] = None
    ignore: Annotated[
        tuple[str, ...],
        Option(START, many(vocabulary.regexes, "REGEX"), "Leave out findings whose URL matches"),
    ] = ()
    quiet: Annotated[bool, Option(START, BOOLEAN, "Print no progress and no closing summary", "reset")] = (
        False
    )

    max_depth: Annotated[
        int,
        Option(
            SCOPE, count(-1), "Fetch up to this many links away from a start URL; -1 is no limit", "fixed"
        ),
    ] = -1
    max_pages: Annotated[
        int, Option(SCOPE, count(0), "Request at most this many URLs; 0 is no limit", "fixed")
    ] = 0
    max_seconds: Annotated[
        float, Option(SCOPE, SECONDS, "Stop after this long, as an interrupt does; 0 is no limit", "reset")
    ] = 0.0
    max_variants: Annotated[
        int,
        Option(
            SCOPE, count(0), "Request at most this many distinct queries of one path; 0 is no limit", "fixed"
        ),
    ] = 0
    subdomains: Annotated[
        bool,
        Option(SCOPE, BOOLEAN, "Also crawl hosts under the start host, its leading `www.` dropped", "fixed"),
    ] = False
    domain_regex: Annotated[
        str | None,
        Option(
            SCOPE,
            Form(values.optional(values.regex), "REGEX"),
            "Crawl the hosts whose name this regex finds, in place of the start hosts",
            "fixed",
        ),
    ] = None
    stay_under: Annotated[
        bool, Option(SCOPE, BOOLEAN, "Crawl only below the start URL's folder", "fixed")
    ] = False
    check_external: Annotated[
        bool, Option(SCOPE, BOOLEAN, "Request each out-of-scope link once, for its status", "fixed")
    ] = False
    filters: Annotated[
        tuple[str, ...],
        Option(
            SCOPE,
            many(vocabulary.filters, "RULE"),
            "Rules `(regexp|get|ext) (exclude|include|skip) VALUE`",
            "fixed",
        ),
    ] = ()
    ignore_query: Annotated[bool, Option(SCOPE, BOOLEAN, "Drop the query from every link", "fixed")] = False
    drop_params: Annotated[
        tuple[str, ...],
        Option(
            SCOPE, many(values.words, "NAME"), "Query parameters to drop, globs allowed: `utm_*,sid`", "fixed"
        ),
    ] = ()
    nofollow: Annotated[
        bool, Option(SCOPE, BOOLEAN, "Obey `nofollow` in `rel`, meta robots and `X-Robots-Tag`", "fixed")
    ] = False

    tags: Annotated[
        tuple[str, ...],
        Option(
            LINKS,
            many(vocabulary.tags, "TAG"),
            "Where links are read: `links` (clickable), `all` (assets too), or pairs like `img:data-src`",
            "fixed",
        ),
    ] = ("all",)
    base_tag: Annotated[
        str,
        Option(
            LINKS,
            Form(vocabulary.tag_pair, "TAG:ATTR"),
            "The element and attribute that set a page's base URL",
            "fixed",
        ),
    ] = "base:href"
    base_choice: Annotated[
        Literal["first", "last"],
        Option(LINKS, choice("first", "last"), "Which occurrence of `base_tag` counts", "fixed"),
    ] = "first"
    base_headers: Annotated[
        tuple[str, ...],
        Option(
            LINKS,
            many(vocabulary.header_names, "NAME"),
            "Headers that set the base, highest priority first: `Content-Base,Content-Location`",
            "fixed",
        ),
    ] = ()
    sitemap_sources: Annotated[
        tuple[str, ...],
        Option(
            LINKS,
            many(addresses.sitemap_sources, "SOURCE"),
            "Also crawl what sitemaps list: `robots`, `hierarchical`, or sitemap URLs",
            "fixed",
        ),
    ] = ()
    sitemap_depth: Annotated[
        int,
        Option(
            LINKS,
            count(-1),
            "How many folders down `hierarchical` looks; 0 is the root alone, -1 is no limit",
            "fixed",
        ),
    ] = -1
    sitemap_delay: Annotated[
        float, Option(LINKS, SECONDS, "Wait before each file that a sitemap index lists")
    ] = 0.0
    extract: Annotated[
        dict[str, str],
        Option(
            LINKS,
            many(vocabulary.extract, "NAME=SELECTOR"),
            "Fields to scrape from each page: `title=h1`, `price=float:.price`, `logo=img@src`",
            "fixed",
        ),
    ] = {}
    render: Annotated[
        bool, Option(LINKS, BOOLEAN, "Load pages in Chromium and read the links that scripts add", "fixed")
    ] = False
    browser: Annotated[
        str | None, Option(LINKS, FILE, "The Chromium program for `render`, if it is not on the path")
    ] = None

    concurrency: Annotated[int, Option(HTTP, count(1), "Requests in flight per host")] = 8
    delay: Annotated[
        float,
        Option(
            HTTP,
            SECONDS,
            "Least time between the starts of two requests to a host. A larger `Crawl-delay` wins",
        ),
    ] = 0.0
    delay_scope: Annotated[
        Literal["host", "lane"],
        Option(
            HTTP, choice("host", "lane"), "With `lane`, each of the `concurrency` lanes keeps its own delay"
        ),
    ] = "host"
    retries: Annotated[
        int,
        Option(
            HTTP,
            count(0),
            "Further tries after a transport failure, 408, 429, 500, 502, 503, 504, 522 or 524",
        ),
    ] = 2
    retry_delay: Annotated[
        float, Option(HTTP, SECONDS, "Wait before the first retry; it doubles each time")
    ] = 1.0
    max_redirects: Annotated[int, Option(HTTP, count(0), "Hops in one redirect chain", "fixed")] = 10
    timeout: Annotated[
        float,
        Option(HTTP, Form(values.number(exclusive=True), "SECONDS"), "Time allowed for a whole response"),
    ] = 30.0
    max_bytes: Annotated[
        int,
        Option(
            HTTP,
            Form(values.size, "SIZE"),
            "Largest body, after decompression: a number of bytes, or with a unit, as `10MB`",
            "fixed",
            default_text="50MiB",
        ),
    ] = 50 * 2**20
    user_agent: Annotated[
        str,
        Option(
            HTTP,
            Form(vocabulary.user_agent, "TEXT"),
            "The `User-Agent` header",
            default_text="crawlkit/<version>",
        ),
    ] = f"crawlkit/{__version__}"
    robots: Annotated[
        bool, Option(HTTP, BOOLEAN, "Obey robots.txt. With `folder`, only if this is given", "fixed")
    ] = True
    robots_agent: Annotated[
        str,
        Option(
            HTTP,
            Form(vocabulary.robots_agent, "NAME"),
            "The name to look for in robots.txt. It follows `user_agent` unless given",
            "fixed",
        ),
    ] = "crawlkit"
    headers: Annotated[
        dict[str, str],
        Option(
            HTTP,
            many(credentials.headers, "NAME:VALUE"),
            "Headers for the start hosts alone. A value `env:NAME` is read from the environment",
            secret=True,
        ),
    ] = {}
    auth: Annotated[
        str | None,
        Option(
            HTTP,
            Form(values.optional(credentials.auth), "USER:PASSWORD"),
            "Basic authentication for the start hosts alone, or `env:NAME`",
            secret=True,
        ),
    ] = None
    cookies: Annotated[
        dict[str, str],
        Option(
            HTTP,
            many(credentials.cookies, "NAME=VALUE"),
            "Cookies for the start hosts alone. A value `env:NAME` is read from the environment",
            secret=True,
        ),
    ] = {}
    verify_tls: Annotated[bool, Option(HTTP, BOOLEAN, "Verify TLS certificates")] = True
    ca_file: Annotated[
        str | None, Option(HTTP, FILE, "A PEM file of the certificates to trust. It wins over `ca_dir`")
    ] = None
    ca_dir: Annotated[
        str | None, Option(HTTP, FOLDER, "A folder of certificates to trust, as `openssl rehash` leaves it")
    ] = None
    bind: Annotated[
        str | None,
        Option(
            HTTP,
            Form(values.optional(vocabulary.word), "ADDRESS"),
            "Source IP address, interface or host name",
        ),
    ] = None
    private_hosts: Annotated[
        bool | None,
        Option(
            HTTP,
            Form(values.boolean_or_auto, "BOOL|auto", switch=True),
            "Let links lead to loopback and private addresses. Auto: only if a start URL is on one",
            "fixed",
            default_text="auto",
        ),
    ] = None

    redis_url: Annotated[
        str | None,
        Option(
            SHARING,
            Form(values.optional(credentials.redis_url), "URL"),
            "The Redis server through which processes share one crawl, or `env:NAME`",
        ),
    ] = None
    crawl_id: Annotated[
        str | None,
        Option(
            SHARING,
            Form(values.optional(vocabulary.word), "NAME"),
            "The name of the shared crawl. Made up if `workers` is over 1 and none is given",
        ),
    ] = None
    workers: Annotated[
        int, Option(SHARING, count(1), "How many local processes take part, this one included")
    ] = 1

    sitemap: Annotated[
        bool | str,
        Option(
            OUTPUTS,
            Form(vocabulary.switch_or_path, "BOOL|FILE", switch=True, is_path=True),
            "Write sitemap.xml. A path puts it outside `out`",
        ),
    ] = True
    sitemap_name: Annotated[
        str,
        Option(
            OUTPUTS,
            Form(vocabulary.file_stem, "NAME"),
            "Name of the sitemap files: `sitemap.xml`, or over a limit `sitemap1.xml`, `sitemap2.xml`…",
        ),
    ] = "sitemap"
    sitemap_index_name: Annotated[
        str | None,
        Option(
            OUTPUTS,
            Form(values.optional(vocabulary.file_stem), "NAME"),
            "Name of the sitemap index. Naming it always writes one",
            default_text="sitemap",
        ),
    ] = None
    sitemap_numbered: Annotated[
        bool, Option(OUTPUTS, BOOLEAN, "Number the sitemap files even if there is only one")
    ] = False
    sitemap_url: Annotated[
        str | None,
        Option(
            OUTPUTS,
            Form(values.optional(addresses.folder_url), "URL"),
            "Public URL of the folder that holds the sitemap files, for the index; else the site's root",
        ),
    ] = None
    sitemap_max_urls: Annotated[
        int,
        Option(
            OUTPUTS,
            Form(values.integer(1, cap=50_000), "N"),
            "URLs per sitemap file, capped at the protocol's 50,000",
        ),
    ] = 50_000
    sitemap_max_mb: Annotated[
        float,
        Option(
            OUTPUTS,
            Form(values.number(cap=50, exclusive=True), "MB"),
            "Size of a sitemap file, capped at the protocol's 50",
        ),
    ] = 50.0
    sitemap_tags: Annotated[
        tuple[str, ...],
        Option(
            OUTPUTS,
            many(vocabulary.sitemap_tags, "RULE"),
            "Rules `(lastmod|changefreq|priority) VALUE (default|REGEX)`. The last matching regex wins",
        ),
    ] = ()
    sitemap_gzip: Annotated[bool, Option(OUTPUTS, BOOLEAN, "Compress the sitemap files")] = False
    sitemap_force: Annotated[
        bool,
        Option(OUTPUTS, BOOLEAN, "Replace a sitemap even if failures on the site shrink it by over a fifth"),
    ] = False
    graph: Annotated[bool, Option(OUTPUTS, BOOLEAN, "Write graph.json")] = True
    report: Annotated[bool, Option(OUTPUTS, BOOLEAN, "Write report.html")] = True
    logs: Annotated[
        tuple[str, ...],
        Option(
            OUTPUTS,
            many(vocabulary.logs, "LOG"),
            "Logs to write: `all`, or any of " + ", ".join(f"`{log}`" for log in vocabulary.LOGS),
        ),
    ] = ()
    log_formats: Annotated[
        tuple[str, ...],
        Option(OUTPUTS, many(vocabulary.log_formats, "FORMAT"), "Any of `console`, `csv`, `xml`"),
    ] = ("csv",)
    log_dir: Annotated[
        str | None, Option(OUTPUTS, FOLDER, "Folder for the log files", default_text="<out>/logs")
    ] = None
    log_rewrite: Annotated[
        bool, Option(OUTPUTS, BOOLEAN, "Overwrite the logs, instead of adding `name.1.csv`, `name.2.csv`…")
    ] = False
    log_keep: Annotated[int, Option(OUTPUTS, count(1), "How many files of each log to keep")] = 100
    csv_separator: Annotated[
        str,
        Option(OUTPUTS, Form(vocabulary.separator, "CHAR"), "Separator in CSV logs: one character, or `tab`"),
    ] = ","

    check_anchors: Annotated[
        bool, Option(CHECKS, BOOLEAN, "Report links to a missing `#fragment`", "fixed")
    ] = True
    check_html: Annotated[bool, Option(CHECKS, BOOLEAN, "Report unclosed and stray tags", "fixed")] = False
    check_soft_404: Annotated[
        bool, Option(CHECKS, BOOLEAN, "Report pages that answer 200 with the site's not-found page", "fixed")
    ] = False
    check_seo: Annotated[
        bool,
        Option(
            CHECKS,
            BOOLEAN,
            "Report missing or duplicate titles, bad canonicals and unindexable sitemap entries",
            "fixed",
        ),
    ] = False

    link_handlers: Annotated[
        tuple[Any, ...], Option(EXTENSIONS, _IMPORT_PATHS, "Handlers that get each link as it is extracted")
    ] = ()
    link_extractors: Annotated[
        tuple[Any, ...],
        Option(EXTENSIONS, _IMPORT_PATHS, "Extractors that find more links in a response", "fixed"),
    ] = ()
    link_transformers: Annotated[
        tuple[Any, ...],
        Option(EXTENSIONS, _IMPORT_PATHS, "Transformers that rewrite a page's links, in order", "fixed"),
    ] = ()
    link_filters: Annotated[
        tuple[Any, ...],
        Option(EXTENSIONS, _IMPORT_PATHS, "Filters that a link must pass to be requested", "fixed"),
    ] = ()


DECLARED: dict[str, Option] = {name: field.metadata[0] for name, field in Fields.model_fields.items()}
