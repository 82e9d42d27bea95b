"""UNTIL-PATCHED: use `input_of(options).host_if_there(url)`."""

from typing import Any

from crawlkit.inputs.host import FileHost


def stored_host(options: Any, url: str) -> FileHost | None:
    from crawlkit.inputs.kinds import input_of

    return input_of(options).host_if_there(url)
