"""One redirect as a rule for nginx, Apache or Netlify. Its URLs stay text: no pattern, variable or command."""

import re
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes

# A server decodes a path and merges its slashes before it looks for a rule, so these must be matched as they were sent.
_CHANGED_BY_A_SERVER = re.compile(r"//|%(?:2F|3F|5C|22|[01].|7F)|%(?![0-9A-F]{2})")
_NETLIFY_PATTERN = re.compile(r"\*|(?<=/):")


class Rule(NamedTuple):
    """A permanent redirect, with its URLs in normal form."""

    source: str  # path and query
    target: str  # path and query, or the whole URL of a page on another origin
    is_exact: bool  # it is only for a request that is spelt like `source`, since others with its path are live


def nginx(rule: Rule) -> str:
    """Write a rule for a `server` block."""
    target = rule.target.replace("\\", "\\\\").replace("$", "%24")  # nginx has no way to escape a variable
    action = f'{{ return 301 "{target}"; }}'
    if _needs_the_request(rule):
        return f'if ($request_uri ~ "^{_literal(rule.source.encode())}$") {action}'
    return f'location = "{unquote(rule.source)}" {action}'


def apache(rule: Rule) -> str:
    """Write a rule for mod_rewrite, in a virtual host or in the .htaccess at the top of the site."""
    target = re.sub(r"[\\$%{]", r"\\\g<0>", rule.target)
    if _needs_the_request(rule):
        condition = f'RewriteCond %{{THE_REQUEST}} "^\\S+\\s{_literal(rule.source.encode())}\\s"'
        return f'{condition}\nRewriteRule ^ "{target}" [R=301,NE,QSD,L]'
    return f'RewriteRule "^/?{_literal(unquote_to_bytes(rule.source[1:]))}$" "{target}" [R=301,NE,L]'


def netlify(rule: Rule) -> str:
    """Write a line of `_redirects`. Raises `ValueError`, with the reason, if that format has no way to."""
    path, mark, query = rule.source.partition("?")
    parameters = [parameter.partition("=") for parameter in query.split("&")] if mark else []
    if _NETLIFY_PATTERN.search(path) or any(value.startswith(":") for _, _, value in parameters):
        raise ValueError("Netlify would read a pattern in it")
    if not all(name and value and not name.startswith("/") for name, _, value in parameters):
        raise ValueError("Netlify matches only parameters that have a value")
    if not parameters and path.rstrip("/") == rule.target.partition("?")[0].rstrip("/"):
        raise ValueError("Netlify would take both for one path")
    target = rule.target.replace(":splat", "%3Asplat")  # the one placeholder that needs no declaring
    status = "301!" if parameters else "301"  # a file at the path would hide a rule for one of its queries
    return " ".join([path, *map("".join, parameters), target, status])


def _needs_the_request(rule: Rule) -> bool:
    """Tell whether a rule must match the request as it was sent, rather than its decoded path."""
    path = unquote(rule.source)
    is_text = path.isprintable() and "\ufffd" not in path
    return rule.is_exact or "?" in rule.source or not is_text or bool(_CHANGED_BY_A_SERVER.search(rule.source))


def _literal(text: bytes) -> str:
    """Make a regex that matches just these bytes, and that needs no more escaping between quotes."""
    escaped = re.sub(rb"[^\w/=&,~.?+-]", lambda byte: b"\\x%02x" % byte[0][0], text)
    return re.sub(r"[.?+]", r"\\\g<0>", escaped.decode())
