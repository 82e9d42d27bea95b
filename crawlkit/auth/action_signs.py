"""Whether a link looks as if following it changes something. No such rule can be complete."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

# Words are compared in lower case, without what separates them.
_SIGN_OUT = (
    "(?:log|sign)(?:me)?(?:out|off)|(?:end|kill|close)session|abmelden|ausloggen|d[eé]connexion|uitloggen"
    "|cerrarsesi[oó]n|wyloguj"
)
# These act wherever they stand.
_DESTROY = (
    "delete|destroy|remove|erase|purge|wipe|truncate|trash|untrash|revoke|deactivate|uninstall|unsubscribe"
    "|unpublish|unapprove|unspam|unfollow|unban|disconnect|impersonate|reboot|shutdown|addtocart|mark(?:all)?(?:as)?(?:un)?read"
    "|l(?:ö|oe)schen|entfernen|supprimer|eliminar|borrar|excluir|verwijderen"
)
# These are also the names of ordinary pages, so they count only where they are said of a record or named as the action.
_CHANGE = (
    "del|drop|discard|cancel|close|reopen|clear|flush|reset|restore|revert|rollback|approve|reject|accept|decline"
    "|activate|enable|disable|toggle|publish|(?:un)?archive|spam|ban|suspend|(?:un)?block|(?:un)?lock|(?:un)?hide"
    "|(?:un)?pin|(?:un)?watch|(?:un)?like|(?:un)?star|(?:up|down)?vote|follow|subscribe|leave|duplicate|clone"
    "|send|resend|retry|restart|stop|kill|refund|promote|demote|regenerate"
)
# In older applications, merely opening an editor locks the record or saves a draft. `/posts/3/edit` is left alone.
_EDITING, _EDITORS = ("edit", "new", "create"), ("editor", "new", "create")  # as the action, and in a script's name
_ALWAYS = re.compile(f"{_SIGN_OUT}|{_DESTROY}")
_ANY = re.compile(f"{_SIGN_OUT}|{_DESTROY}|{_CHANGE}")
_RUN_TOGETHER = re.compile(f"{_ALWAYS.pattern}|approve|clear|mark(?!et|up|down|er)|reset|spam")  # `approvecomment`
_SIGNS_OUT = re.compile(_SIGN_OUT)
_DESTROYS = re.compile(_DESTROY)
_ACTION_NAME = re.compile("(?:.*action|act|do|op|operation|cmd|command|task|mode|method|func|function)[0-9]?")
_TOKEN_NAME = re.compile(
    ".*(?:[cx]srf.*|nonce|token|sesskey|sectok|(?:form|post|logout)key|formhash)|crumb|otp|auth|sesc"
)
_CURSOR_NAME = re.compile("pag(?:e|ing|ination)|next|prev|continu|cursor|skip")
_SHORTEST_TOKEN = 4
_TOKEN_AS_NAME = re.compile("[0-9a-f]{32}")
_RECORD = re.compile(r"(?!(?:19|20)\d\d$)\d+|(?=.*\d)[0-9a-f-]{16,}", re.IGNORECASE)  # a year is none
_PROGRAM = re.compile(r"\.(?:php\d?|as[hp]x?|jspa?|do|action|cgi|cfm|pl)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(?:[sx]?html?|json)$", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])|\d+")
_MOST_WORDS = 3  # in the name of an action. More make a title


@lru_cache(maxsize=4096)  # a menu comes again on every page
def acts(url: str) -> bool:
    """Tell whether a URL looks as if it changes something.

    `url` is in normal form. A route after `#` is judged like a path and a query.
    """
    return any(_path_acts(segments, pairs) or _query_acts(pairs) for segments, pairs in _parts(url))


def text_acts(text: str, url: str) -> bool:
    """Tell whether a link's text shows an action.

    A link's text can say what its URL does not. "Delete" alone may be a chapter, so that needs a record too.
    """
    name = "".join(words(text))
    if _DESTROYS.fullmatch(name):
        return any(_names_a_record(segments, pairs) for segments, pairs in _parts(url))
    return bool(_SIGNS_OUT.fullmatch(name))


def signs_out(text: str) -> bool:
    """Tell whether a link's text, or a piece of its URL, is a name for signing out, as `UserLogout` is."""
    found = words(_DOCUMENT.sub("", _PROGRAM.sub("", text.rpartition(":")[2])))
    whole = [found, found[1:], found[:-1] if found[-1:] == ["all"] else []]
    return any(_SIGNS_OUT.fullmatch("".join(each)) for each in whole)


def pattern_of(url: str) -> str:
    """Return the URL from its path on, with `*` for record numbers and for the values that do not name an action."""
    shown = []
    for segments, pairs in _parts(url):
        path = "/".join("*" if _RECORD.fullmatch(segment) else segment for segment in segments)
        query = "&".join(
            f"{'*' if _TOKEN_AS_NAME.fullmatch(name) else name}={value if _value_acts(name, value) else '*'}"
            for name, value in pairs
        )
        shown.append(f"{path}?{query}" if query else path)
    return "#".join(shown)


def is_record_id(segment: str) -> bool:
    """Tell whether a path segment is a number or a long hexadecimal key."""
    return bool(_RECORD.fullmatch(segment))


def words(name: str) -> list[str]:
    """Return the words of `delete_user`, `deleteUser` or `Delete user`, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def _parts(url: str) -> Iterator[tuple[list[str], list[tuple[str, str]]]]:
    for part in url[url.index("/", 8) :].split("#", 1):
        path, _, query = part.partition("?")
        segments = [unquote(segment.partition(";")[0]) for segment in path.split("/")]
        yield segments, parse_qsl(query.replace(";", "&"), keep_blank_values=True)


def _path_acts(segments: list[str], pairs: list[tuple[str, str]]) -> bool:
    for at, segment in enumerate(segments):
        found = words(_DOCUMENT.sub("", _PROGRAM.sub("", segment)))
        name = "".join(found)
        is_last = not any(segments[at + 1 :])
        has_record = _names_a_record(segments[at + 1 : at + 2], pairs if is_last else [])
        if signs_out(segment) or (_ALWAYS.fullmatch(name) and (pairs or not _DOCUMENT.search(segment))):
            return True
        if _ANY.fullmatch(name) and (has_record or _names_a_record(segments[at - 1 : at], [])):
            return True
        if _PROGRAM.search(segment) and found and found[-1] in _EDITORS:
            return True
        if (has_record or _PROGRAM.search(segment)) and _is_named_by(_ALWAYS, found):
            return True
    return False


def _query_acts(pairs: list[tuple[str, str]]) -> bool:
    if {"client_id", "redirect_uri"} <= {name for name, _ in pairs}:
        return False  # OpenID Connect's way to a sign-in page, which has a nonce of another kind
    return any(_value_acts(name, value) or _name_acts(name, value) for name, value in pairs)


def _value_acts(name: str, value: str) -> bool:
    if _ACTION_NAME.fullmatch("".join(words(name))):
        found = words(value)
        joined = "".join(found)
        if joined in _EDITING or _RUN_TOGETHER.match(joined) or _ANY.fullmatch(joined) or _is_named_by(_ANY, found):
            return True
    return any(signs_out(piece) or _ALWAYS.fullmatch("".join(words(piece))) for piece in re.split("[/?]", value))


def _name_acts(name: str, value: str) -> bool:
    found = words(name)
    joined = "".join(found)
    if _TOKEN_NAME.fullmatch(joined) and not _CURSOR_NAME.search(joined):
        return len(value) >= _SHORTEST_TOKEN
    if _TOKEN_AS_NAME.fullmatch(name):
        return bool(value)  # with none, it is the version of a file
    return joined == "del" or bool(_ALWAYS.fullmatch(joined)) or _is_named_by(_ALWAYS, found[:1])


def _is_named_by(verbs: re.Pattern[str], found: list[str]) -> bool:
    """Tell whether the words are a short name that begins or ends with one of the verbs."""
    return 0 < len(found) <= _MOST_WORDS and any(verbs.fullmatch(word) for word in (found[0], found[-1]))


def _names_a_record(segments: list[str], pairs: list[tuple[str, str]]) -> bool:
    in_query = any((_RECORD.fullmatch(value) and name not in ("page", "v")) or name == "id" for name, value in pairs)
    return in_query or any(map(_RECORD.fullmatch, segments))
