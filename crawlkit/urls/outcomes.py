"""Every way in which a URL can end: with a status, with a `Fault`, or not requested for a `Reason`."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

NO_ANSWER = -1  # the status of a URL that has a fault
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
THROTTLING = (429, 503)  # these may mean that requests come too fast


class Fault(StrEnum):
    """Why a requested URL has no usable response."""

    DNS = auto()  # the host has no address
    DNS_TEMPORARY = auto()  # the name server would not say whether it has one
    CONNECT = auto()  # it takes no connection
    UNREACHABLE = auto()  # a proxy reports that it has no address or takes no connection
    TLS = auto()
    TLS_CHAIN = auto()  # the certificate's issuer is missing, which a browser may make up for
    TLS_TERMS = auto()  # the server wants a client certificate, or offers what browsers take and OpenSSL does not
    TIMEOUT = auto()
    HUNG_UP = auto()  # the connection ended without a byte of a response
    CUT_OFF = auto()  # the connection ended before the response did
    DECODING = auto()  # the body cannot be decompressed
    BAD_HEAD = auto()  # libcurl cannot parse the status line or a header, which a browser might
    PROTOCOL = auto()  # the request cannot be sent, or the body's framing is malformed
    PROXY = auto()  # the proxy refuses us or cannot be reached
    LOCAL = auto()  # trouble on this machine, such as too many open files or no network
    TOO_LARGE = auto()  # the body is over `max_bytes`
    PRIVATE = auto()  # the address is one that `private_hosts` rules out
    ROBOTS = auto()  # robots.txt would not say whether the URL may be requested
    CHALLENGE = auto()  # a firewall's bot challenge came in place of the page; its status is kept
    UNREADABLE = auto()  # the page came, but defeated a parser
    UNFINISHED = auto()  # the page came, but its scripts did not come to an end; its status and links are kept
    GIVEN_UP = auto()  # another site kept refusing, so its remaining links were not requested
    OTHER = auto()


class Meaning(Enum):
    """What a response, or the lack of one, says about its URL."""

    GOOD = auto()  # a 2xx or a redirect
    DEAD = auto()  # the server is at work, and the URL is not there or cannot be used
    REFUSED = auto()  # the server turns us away, which does not show that a visitor would be
    TROUBLE = auto()  # the host fails. If it serves its other pages meanwhile, the URL is broken
    OURS = auto()  # the cause is on the crawler's side, so the site has said nothing


_REFUSALS = frozenset({401, 403, 407, 429, 511, 999})  # 511 is a network's login page
_FAULTS_OF_THE_PAGE = frozenset({Fault.DECODING, Fault.PROTOCOL})
_OUR_FAULTS = {Fault.DNS_TEMPORARY, Fault.PROXY, Fault.LOCAL, Fault.PRIVATE, Fault.GIVEN_UP}
_OUR_FAULTS |= {Fault.TOO_LARGE, Fault.UNREADABLE, Fault.UNFINISHED}
# A visitor may well get the page. On the site itself, they are still faults for its owner to mend.
_REFUSALS_OF_BOTS = frozenset({400, 405, 406, 451, Fault.TIMEOUT, Fault.BAD_HEAD, Fault.TLS_CHAIN, Fault.TLS_TERMS})


def meaning_of(status: int, fault: str | None = None, internal: bool = True) -> Meaning:
    """Say what a response means. `internal` is whether the URL is in scope."""
    if fault in _OUR_FAULTS:
        return Meaning.OURS
    if status in _REFUSALS or fault in (Fault.CHALLENGE, Fault.ROBOTS):
        return Meaning.REFUSED
    if not internal and (fault or status) in _REFUSALS_OF_BOTS:
        return Meaning.REFUSED
    if status in (404, 410) or fault in _FAULTS_OF_THE_PAGE:
        return Meaning.DEAD
    return Meaning.TROUBLE if fault or status == NO_ANSWER or status >= 400 else Meaning.GOOD


class FetchError(OSError):
    """No usable response came. The message is for the site's owner, and the same from run to run.

    `status` is the site's, if its headers had arrived. `transient` says whether another try may help.
    """

    def __init__(self, kind: Fault, message: str, status: int | None = None, transient: bool | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = status
        self.transient = kind not in (Fault.TOO_LARGE, Fault.PRIVATE) if transient is None else transient

    def __reduce__(self) -> tuple[type["FetchError"], tuple[Fault, str, int | None, bool]]:
        return type(self), (self.kind, str(self), self.status, self.transient)


# What Scrapy's own download handlers raise.
_STOCK_FAULTS = {
    "CannotResolveHostError": Fault.DNS,
    "DownloadCancelledError": Fault.TOO_LARGE,
    "DownloadConnectionRefusedError": Fault.CONNECT,
    "DownloadTimeoutError": Fault.TIMEOUT,
    "ResponseDataLossError": Fault.CUT_OFF,
}


def fault_of(error: BaseException) -> Fault:
    """The fault that a download handler's error stands for."""
    return error.kind if isinstance(error, FetchError) else _STOCK_FAULTS.get(type(error).__name__, Fault.OTHER)


@dataclass(slots=True)
class Outcome:
    """How a request ended, as far as that shows without its body."""

    status: int = NO_ANSWER
    content_type: str | None = None
    internal: bool = True
    fault: str | None = None
    error: str | None = None
    seconds: float = 0.0
    tries: int = 1
    lane: int = 1
    size: int = 0
    content_length: int | None = None  # as announced, since not every body is read
    certificate_expiry: float | None = None  # in seconds since the epoch
    etag: str | None = None
    last_modified: str | None = None
    modified_is_clock: bool = False  # Last-Modified only repeats the time of the response, or is later


class Reason(StrEnum):
    """Why a URL was not requested. A user's filter gives its own name."""

    EXTERNAL = "external"
    FOLLOW = "follow"
    NOFOLLOW = "nofollow"
    RULE = "rule"  # no Rule of the spider follows it
    FILTER = "filter"
    LISTED = "skip"  # a `skip` filter: in the sitemap, but not requested
    TRAP = "trap"  # reported as a finding
    MAX_VARIANTS = "max_variants"  # the first of a path is a trap, and this is the rest
    MAX_DEPTH = "max_depth"
    MAX_REDIRECTS = "max_redirects"
    ACTION = "action"  # it may change something, and the crawl carries credentials
    UNAPPROVED = "unapproved"  # the crawl carries credentials, and neither `visit` nor `read_only` allows it
    ROBOTS = "robots"
    PRIVATE = "private_hosts"
    GENERATOR = "generator"  # this and the next three are for a repository. Only the site's build shows where it leads
    TEMPLATE = "template"  # a template or a component makes the address
    HOST_PAGE = "host_page"  # the repository's host has it, or resolves it from an issue or a pull request
    EXAMPLE = "example"  # on localhost or a domain that is reserved for examples
    MIDDLEWARE = "middleware"  # a user's middleware or signal handler dropped its request


_WEIGHTS: dict[str, int] = {
    Reason.RULE: 0,
    Reason.NOFOLLOW: 2,
    Reason.TRAP: 4,
    Reason.UNAPPROVED: 4,
    Reason.MAX_REDIRECTS: 5,
    Reason.MAX_DEPTH: 6,
    Reason.MIDDLEWARE: 7,
}
_USUAL_WEIGHT = 3


def outweighs(reason: str, earlier: str) -> bool:
    """Whether a reason replaces an earlier one. Of the links to one URL, the one that got furthest decides."""
    return (_WEIGHTS.get(reason, _USUAL_WEIGHT), reason) > (_WEIGHTS.get(earlier, _USUAL_WEIGHT), earlier)
