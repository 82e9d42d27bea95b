"""Refactors a copy of a project's Markdown docs over three commits, runs `check --fix`, and judges every link.

    python benchmarks/refactor.py FOLDER [--seed N] [--files-only]

It knows each page and section by identity, and resolves links by itself, so crawlkit does not mark its own work.
`--files-only` leaves headings alone, for a generator's sources, whose anchors `check` does not judge.
"""

import argparse
import os
import posixpath
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from markdown_it import MarkdownIt

ADDRESS = re.compile(r"""(\]\(\s*|^\[[^\]\n]+\]:\s*|(?:href|src)=["'])([^\s()"']+)""", re.MULTILINE)
CODE = re.compile(r"(?ms)^ *```.*?^ *```")
PARSER = MarkdownIt("commonmark").enable("table")


@dataclass(eq=False)
class Section:
    lines: list[str]

    @property
    def heading(self) -> str:
        return next((line for line in self.lines[:3] if line.startswith("#")), self.lines[0])


@dataclass(eq=False)
class Page:
    path: str
    sections: list[Section] = field(default_factory=list)  # the first is what precedes any heading

    def text(self) -> str:
        return "".join(line for section in self.sections for line in section.lines)


def read_page(root: Path, path: str) -> Page:
    if not path.endswith(".md"):
        return Page(path)
    text = (root / path).read_bytes().decode().removesuffix("\n") + "\n"
    lines = re.findall(".*\n", text)
    starts = [token.map[0] for token in PARSER.parse(text) if token.type == "heading_open" and token.map]
    for number, start in enumerate(starts):  # an id just above a heading belongs to it
        above = re.search(r"(?m)^<a (?:id|name)=[^>]*> *</a>\s*\Z", "".join(lines[max(start - 2, 0) : start]))
        starts[number] -= above[0].count("\n") if above else 0
    return Page(path, [Section(lines[a:b]) for a, b in zip([0, *starts], [*starts, len(lines)], strict=True)])


def anchors(page: Page) -> dict[str, Section]:
    found: dict[str, Section] = {}
    seen = Counter[str]()
    for section in page.sections[1:]:
        heading = re.sub("<[^>]*>", "", PARSER.render(section.heading)).strip().lower()
        slug = re.sub(r"[^\w -]", "", re.sub(r"&\w+;", "", heading)).replace(" ", "-")
        found[f"{slug}-{seen[slug]}" if seen[slug] else slug] = section
        seen[slug] += 1
    for section in page.sections:
        found |= dict.fromkeys(re.findall(r"""<a (?:id|name)=["']([^"']+)""", "".join(section.lines)), section)
    return found


def targets(pages: list[Page]) -> dict[tuple[Section, int], tuple[str, object]]:
    """Map each local link to its address and to what it leads to, if anything."""
    by_path = {page.path: (page, anchors(page)) for page in pages}
    found = {}
    for page in pages:
        rendered = unquote(PARSER.render(page.text()))
        for section in page.sections:
            for number, (_, address) in enumerate(ADDRESS.findall(CODE.sub("", "".join(section.lines)))):
                if ":" in address or f'="{unquote(address)}"' not in rendered:
                    continue
                path, _, fragment = unquote(address).partition("#")
                path = posixpath.normpath(posixpath.join(posixpath.dirname(page.path), path)) if path else page.path
                file, places = by_path.get(path.lstrip("/"), (None, {}))
                found[section, number] = (
                    address,
                    (places.get(fragment) or places.get(fragment.lower())) if fragment else file,
                )
    return found


def git(root: Path, *words: str) -> None:
    identity = ["-c", "user.name=Test", "-c", "user.email=test@site.test"]
    subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True)


def refactor(root: Path, pages: list[Page], linked: set[object], chance: random.Random, files_only: bool) -> None:
    """Move four pages, rename a folder, reword six headings and move two sections."""
    prose = [page for page in pages if page in linked and len(page.sections) > 1 and "/" in page.path]
    for page in chance.sample(prose, 4):
        old = page.path
        page.path = f"{posixpath.dirname(old)}/moved/{chance.randrange(1000)}-{posixpath.basename(old).lower()}"
        os.renames(root / old, root / page.path)
    if folders := sorted({posixpath.dirname(page.path) for page in prose if page.path.count("/") > 1}):
        folder = chance.choice(folders)
        new = f"{folder}-{chance.randrange(1000)}"
        (root / folder).rename(root / new)
        for page in pages:
            page.path = re.sub(f"^{re.escape(folder)}/", f"{new}/", page.path)
    if files_only:
        return
    # A repeated heading is numbered, and a reference needs its definition: neither can change by itself.
    titles = Counter(section.heading.strip("# \n") for page in prose for section in page.sections[1:])
    sections = [(page, each) for page in prose for each in page.sections[1:] if each in linked]
    sections = [(page, each) for page, each in sections if titles[each.heading.strip("# \n")] == 1]
    for number, (page, section) in enumerate(chance.sample(sections, min(8, len(sections)))):
        if number >= 2:
            reworded = re.sub(r"^(#+) .*", rf"\1 Topic {chance.randrange(10**6)}", section.heading)
            section.lines[section.lines.index(section.heading)] = reworded
        elif not re.search(r"\]\[|\]:|\][^(]", "".join(section.lines)) and "".join(section.lines[1:]).strip():
            page.sections.remove(section)
            section.lines.append("\n")
            other = chance.choice(prose)
            other.sections.insert(chance.randrange(2, max(len(other.sections), 3)), section)
    for page in prose:
        (root / page.path).write_bytes(page.text().encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--files-only", action="store_true")
    args = parser.parse_args()
    chance = random.Random(args.seed)
    with TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(args.folder, Path(scratch, "project"), ignore=shutil.ignore_patterns(".git")))
        paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())
        pages = [read_page(root, path) for path in paths]
        meant = {link: target for link, (_, target) in targets(pages).items() if target}
        git(root, "init")
        for _ in range(3):
            git(root, "add", "--all")
            git(root, "commit", "-m", "Change")
            refactor(root, pages, set(meant.values()), chance, args.files_only)
        before = targets(pages)
        meant = {link: target for link, target in meant.items() if link in before}  # less what only looked like one

        run = subprocess.run(
            [sys.executable, "-m", "crawlkit", "check", ".", "--fix", "--quiet"], cwd=root, capture_output=True
        )
        other_changes = 0
        for page in pages:
            was = page.text()
            for section, now in zip(page.sections, read_page(root, page.path).sections, strict=True):
                section.lines = now.lines
            other_changes += ADDRESS.sub(r"\1", was) != ADDRESS.sub(r"\1", page.text())
    after = targets(pages)
    broken = [link for link in meant if before[link][1] is not meant[link]]
    faulty = [link for link in meant if after[link][1] is not meant[link]]
    wrong = [link for link in meant if after[link][0] != before[link][0] and (link in faulty or link not in broken)]
    if faulty:
        print(run.stdout.decode(), *(f"left: {before[link][0]} -> {after[link][0]}" for link in faulty), sep="\n")
    print(f"{len(meant)} links, {len(broken)} broken, {len(faulty)} left, {len(wrong)} wrong edits,", end=" ")
    print(f"{other_changes} files with other changes")


if __name__ == "__main__":
    main()
