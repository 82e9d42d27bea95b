"""Telling whether a subclass has a `parse` that nothing calls, as in any `CrawlSpider`."""

import inspect
from collections.abc import Iterator
from types import CodeType

from scrapy.spiders import CrawlSpider

WARNING = "parse is never called; give a Rule callback='parse', or rename it to parse_start_url for the start pages"


def has_unused_parse(spider: CrawlSpider, base: type[CrawlSpider]) -> bool:
    """Tell whether a subclass of `base` overrides `parse`, while no rule and none of its other code refers to it."""
    parse = type(spider).parse
    if parse is base.parse:
        return False
    named_by_rules = [method for rule in spider.rules for method in (rule.callback, rule.errback)]
    if any(method in ("parse", parse, spider.parse) for method in named_by_rules):
        return False
    own_classes = [cls for cls in type(spider).__mro__ if cls not in base.__mro__]
    members = [member for cls in own_classes for name, member in vars(cls).items() if name != "parse"]
    if any(member is parse for member in members):
        return False
    functions = [inspect.unwrap(member) for member in members if inspect.isroutine(member)]
    return not any("parse" in _names_in(function.__code__) for function in functions if inspect.isfunction(function))


def _names_in(code: CodeType) -> Iterator[str]:
    """Yield the attributes and strings that a function and those inside it use."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
        elif isinstance(constant, str):
            yield constant
