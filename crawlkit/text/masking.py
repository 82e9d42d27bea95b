"""Finding the secrets in URLs, and masking them in any text that holds URLs."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from urllib.parse import unquote

MASK = "***"

# A parameter in a query, a fragment or a path. In a URL that is another's parameter, its signs are escaped.
_PARAMETER = re.compile(
    r"[?&;#%](?:(?<!%)|(?:25)*(?:3[Ff]|26|23))((?:[\w.\[\]-]++|%(?:25)*5[BbDd])++)(?:=|%(?:25)*3[Dd])", re.ASCII
)
_VALUE = re.compile(r"""[^&#\s"'<>\\]*""")
_ESCAPED_VALUE = re.compile(r"""(?:(?!%(?:25)*2[36])[^&#\s"'<>\\])*""")
_ENOUGH_TO_JUDGE = 200  # values nest, so reading each to its end could take quadratic time
_END_OF_A_SENTENCE = ".,:;?!)"
_WORD = re.compile(r"""[^\s"'<>]+""")
_MASKED = re.compile(r"\*+\d*")
_MASK_AS_VALUE = re.compile(r"(?:(?<==)|(?<=3[Dd]))\*\*\*\d*")

# Names are compared in lower case, without what separates their words.
_CURSOR_NAME = re.compile(".*(?:pag(?:e|ing|ination)|next|prev(?:ious)?|continu(?:e|ation)|cursor|skip)token")
_KEY_NAME = re.compile(
    ".*(?:token|jwt|accesskeyid|accessid)|authorization|vercelshare|jsessionid|phpsessid"
    "|.*(?:api|access|app|auth|bypass|client|consumer|developer|licen[cs]e|private|secret|sess|subscription)key"
)
_PASSWORD_NAME = re.compile(".*(?:secret|password|passwd|pwd|signature|hmac|credentials?|bypass|nonce)|(?:api)?sig")
_AMBIGUOUS_NAME = re.compile("key|auth|code|pass|session(?:id)?")  # ordinary pages have these too: `?key=colour`
# These change with each signature, so two signings of one URL are the same only without them.
_SIGNING_NAME = re.compile("expires|exp|policy|x(?:amz|goog)date|s[et]|sk[et]")

_SWITCHES = frozenset({"", "true", "false", "yes", "no", "on", "off"})
_PLACEHOLDER = re.compile(r"\.[*+]|[\[(]|\$?\{")  # in a user's regex, or in a template
_SHORTEST_PASSWORD = 4  # `reset_password=1` is a switch too
_SHORTEST_RANDOM = 20
_RUN = re.compile("[A-Za-z0-9]{12,}")
_MIXED = re.compile(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d|[a-z][A-Z]{2,}[a-z]")
_UUID = re.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_WEB_TOKEN = re.compile(r"eyJ[\w-]{8,}\.[\w-]")


def has_secret(text: str) -> bool:
    """Whether a URL in the text holds a secret."""
    return _may_have_secret(text) and any(_secrets(text))


def masked(text: str) -> str:
    """Replace the value of each secret with `***`. A mask that is there already stays as it is."""
    return _WORD.sub(lambda word: _masked_url(word[0]), text) if _may_have_secret(text) else text


def comparable(url: str) -> str:
    """The form that a URL has whatever its secrets are, and whether or not they are masked."""
    url = masked(url)
    return _MASK_AS_VALUE.sub(MASK, url) if MASK in url else url


def numbered(masked_url: str, number: int) -> str:
    """Tell apart the URLs that differ only in their secrets: the second has `***2`."""
    return masked_url if number == 1 else _MASK_AS_VALUE.sub(f"{MASK}{number}", masked_url, 1)


def _may_have_secret(text: str) -> bool:
    """Rule out nearly every text by its parameters' names alone, which is quick."""
    return "=" in text and ("eyJ" in text or any(map(_test_for, _PARAMETER.findall(text))))


def _masked_url(url: str) -> str:
    hidden = list(_secrets(url))
    if not hidden:
        return url
    hidden += [parameter for parameter in _PARAMETER.finditer(url) if _belongs_to_a_signature(parameter[1])]
    pieces = []
    end = 0
    for parameter in sorted(hidden, key=re.Match.start):
        if parameter.start() < end:
            continue
        value = _value(parameter, len(url))
        pieces += [url[end : parameter.end()], value if not value or _MASKED.fullmatch(value) else MASK]
        end = parameter.end() + len(value)
    return "".join([*pieces, url[end:]])


def _secrets(text: str) -> Iterator[re.Match[str]]:
    for parameter in _PARAMETER.finditer(text):
        is_secret = None if _PLACEHOLDER.match(text, parameter.end()) else _test_for(parameter[1])
        if _WEB_TOKEN.match(text, parameter.end()) or (is_secret and is_secret(_value(parameter, _ENOUGH_TO_JUDGE))):
            yield parameter


def _value(parameter: re.Match[str], longest: int) -> str:
    pattern = _VALUE if parameter[0].endswith("=") else _ESCAPED_VALUE
    value = pattern.match(parameter.string, parameter.end(), parameter.end() + longest)
    return value[0].rstrip(_END_OF_A_SENTENCE) if value else ""


@lru_cache(maxsize=1024)
def _test_for(name: str) -> Callable[[str], bool] | None:
    """What tells whether a value of this parameter is a secret. None for an ordinary name."""
    name = _plain_name(name)
    if _KEY_NAME.fullmatch(name) and not _CURSOR_NAME.fullmatch(name):
        return _is_no_switch
    if _PASSWORD_NAME.fullmatch(name):
        return _may_be_a_password
    return _looks_random if _AMBIGUOUS_NAME.fullmatch(name) else None


@lru_cache(maxsize=1024)
def _belongs_to_a_signature(name: str) -> bool:
    return bool(_SIGNING_NAME.fullmatch(_plain_name(name)))


def _plain_name(name: str) -> str:
    return re.sub("%(?:25)*5[bd]|[^a-z0-9]", "", name.lower())


def _is_no_switch(value: str) -> bool:
    return value.lower() not in _SWITCHES


def _may_be_a_password(value: str) -> bool:
    return _is_no_switch(value) and len(unquote(value)) >= _SHORTEST_PASSWORD


def _looks_random(value: str) -> bool:
    if _UUID.fullmatch(value):
        return True
    return len(value) >= _SHORTEST_RANDOM and any(map(_MIXED.search, _RUN.findall(value)))
