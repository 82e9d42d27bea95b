"""UNTIL-PATCHED: use `input_of(options).host_if_there(url)`."""

from typing import Any

from crawlkit.inputs.host import Host


def stored_host(options: Any, url: str) -> Host | None:
    from crawlkit.inputs.kinds import input_of

    return input_of(options).host_if_there(url)
