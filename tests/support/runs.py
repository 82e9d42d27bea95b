"""Running crawls, and reading what they wrote."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).parents[2]
SCRAPY = [sys.executable, "-m", "scrapy"]
CRAWLKIT = [sys.executable, "-m", "crawlkit"]


@dataclass
class Run:
    out: Path
    code: int
    output: str = ""  # stdout and stderr

    @cached_property
    def graph(self):
        return json.loads((self.out / "graph.json").read_bytes())

    @cached_property
    def resources(self):
        return {resource["url"]: resource for resource in self.graph["resources"]}

    @cached_property
    def summary(self):
        return json.loads((self.out / "summary.json").read_bytes())

    @cached_property
    def findings(self):
        return self.lines("findings.jsonl")

    @property
    def skipped(self):
        return {url for urls in self.summary["skipped_urls"].values() for url in urls}

    @property
    def sitemap(self):
        return [element.text for element in ElementTree.parse(self.out / "sitemap.xml").findall(".//{*}loc")]

    def found(self, kind):
        return [finding["url"] for finding in self.findings if finding["kind"] == kind]

    def lines(self, name):
        return [json.loads(line) for line in (self.out / name).read_bytes().splitlines()]


def environment(extra=None):
    """This machine's proxy, if it has one, must not stand between a test and its own server."""
    return {name: value for name, value in os.environ.items() if "proxy" not in name.lower()} | (extra or {})


def scrapy_command(options, settings=None, spider="site"):
    command = [*SCRAPY, "crawl", spider]
    for flag, values in (("-a", options), ("-s", settings or {})):
        for name, value in values.items():
            if value is not None:
                command += [flag, f"{name}={value if isinstance(value, str | Path) else json.dumps(value)}"]
    return command


def start(command, env=None, cwd=ROOT, **more):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
    return subprocess.Popen(command, env=environment(env), cwd=cwd, **pipes | more)


def finish(process, out=None, timeout=180):
    try:
        output = process.communicate(timeout=timeout)[0]
    finally:
        process.kill()
    assert "Traceback (most recent" not in output, output
    return Run(out, process.returncode, output)


def run(command, out=None, env=None, cwd=ROOT):
    return finish(start(command, env, cwd), out)


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
