"""Which arguments a member of a group is given."""

from functools import partial

import pytest

from crawlkit.errors import OptionError
from crawlkit.hooks import HANDLER


@pytest.mark.parametrize(
    ("member", "given"),
    [
        (lambda link: (link,), ("link",)),
        (lambda link, page: (link, page), ("link", "page")),
        (lambda link, source=None: (link, source), ("link", "page")),
        (lambda link, cache=None: (link, cache), ("link", None)),
        (lambda *arguments: arguments, ("link", "page")),
        (partial(lambda own, link: (own, link), "own"), ("own", "link")),
    ],
)
def test_a_second_parameter_is_filled_if_it_is_required_or_has_the_declared_name(member, given):
    (function,) = HANDLER.members([member])
    assert function("link", "page") == given


def test_a_member_that_needs_more_than_is_declared_is_refused():
    with pytest.raises(OptionError, match="must take 1 or 2 arguments"):
        HANDLER.members([lambda link, source, more: None])
