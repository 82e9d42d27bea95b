"""The GitHub Action's script: run crawlkit with the inputs in action.yml, and report to the job."""

import os
import secrets
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

BAD_USAGE = 2


def main() -> int:
    try:
        words = command()
    except ValueError as error:
        print(f"::error title=crawlkit::{error}")
        return BAD_USAGE
    out = Path(given("out"))
    with workflow_commands_off():
        code = crawlkit(*words, f"--out={out}")
        # After bad usage, a crawl in `out` is an earlier one.
        crawled = code != BAD_USAGE and (out / "crawl.db").exists()
        reported = (
            crawled and crawlkit("report", str(out), "--format=github,markdown,sarif,junit", f"--output={out}/") == 0
        )
    append("GITHUB_OUTPUT", f"exit-code={code}\n")
    if not reported:
        print("::error title=crawlkit::There is no report; the log of this step says why")
        return code or 1
    sys.stdout.buffer.write((out / "annotations.txt").read_bytes())
    append("GITHUB_STEP_SUMMARY", (out / "report.md").read_text("utf-8"))
    append("GITHUB_OUTPUT", f"sarif={out / 'findings.sarif'}\njunit={out / 'junit.xml'}\n")
    return code


def command() -> list[str]:
    """The user's flags come last, so that they override the `ci` profile."""
    site = [f"--{name}={given(name)}" for name in ("url", "folder") if given(name)]
    site += [f"--sources={path}" for path in paths_in("sources")]
    paths = paths_in("paths")
    if site and paths:
        raise ValueError("paths cannot be combined with url, folder or sources; use a step for each")
    words = ["check", *paths] if paths else ["crawl", *site]
    match given("check_external").lower():
        case "true":
            words += ["--check-external=true", f"--external-cache={os.environ['EXTERNAL_CACHE']}"]
        case "false" | "":
            pass
        case _:
            raise ValueError("check-external must be true or false")
    try:
        return [*words, "--profile=ci", *shlex.split(given("args"))]
    except ValueError as error:
        raise ValueError(f"args: {error}") from None


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper()}", "").strip()


def paths_in(name: str) -> list[str]:
    """One path a line. A line that is no path itself holds several, with spaces between them."""
    lines = filter(None, map(str.strip, given(name).splitlines()))
    return [path for line in lines for path in ([line] if Path(line).exists() else line.split())]


def crawlkit(*words: str) -> int:
    # With -P, a file in the checkout cannot stand in for a module.
    return subprocess.run([sys.executable, "-P", "-m", "crawlkit", *words]).returncode


@contextmanager
def workflow_commands_off() -> Iterator[None]:
    """crawlkit prints text from the site, which the runner must not obey."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"::{token}::", flush=True)


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


if __name__ == "__main__":
    sys.exit(main())
