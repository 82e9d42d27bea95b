"""After random refactors, `check --fix` leads every link to the text that it led to, or reports that this is gone.

The docs are a model that knows what each link means, so it can write every byte that the files should end with.
"""

import os
import posixpath
import random
import re
from dataclasses import dataclass, field
from itertools import count

import pytest

from tests.fixing.repositories import change, commit, git

_VOCABULARY = """a an the to of and is in it for with run set use file page link host port user name value list start
stop read write cache queue token proxy limit retry check build test server client option default error größe 設定"""
WORDS = _VOCABULARY.split()
SEEDS = int(os.environ.get("REFACTOR_SEEDS", "3"))


@dataclass(eq=False)
class File:
    path: str
    title: str = ""
    intro: str = ""  # or an image's content
    sections: list = field(default_factory=list)
    newline: str = "\n"
    mark: str = ""


@dataclass(eq=False)
class Section:
    heading: str
    text: str
    links: list = field(default_factory=list)


@dataclass(eq=False)
class Link:
    label: str
    target: File | Section
    start: str  # what it begins with, where it can: nothing, `./` or `/`
    form: str
    written: str = ""


class Docs:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = count(1)
        self.folders = ["", "docs", "docs/guide", "manual"]
        self.files = [self.new_page() for _ in range(7)]
        self.files += [File(self.new_path(".png"), intro=f"\0{self.words(5)}") for _ in range(2)]
        for _ in range(40):
            self.add_link()

    def words(self, number):
        return " ".join(self.random.choices(WORDS, k=number))

    def new_name(self):
        return f"{self.words(2).capitalize()} {next(self.numbers)}"

    def new_path(self, extension):
        return posixpath.join(self.random.choice(self.folders), slug(self.new_name()) + extension)

    def new_page(self):
        sections = [Section(self.new_name(), self.words(self.random.randint(8, 40))) for _ in range(3)]
        newline, mark = self.random.choice(["\n", "\n", "\r\n"]), self.random.choice(["", "", "\ufeff"])
        return File(self.new_path(".md"), self.new_name(), self.words(25), sections, newline, mark)

    def pages(self):
        return [file for file in self.files if file.title]

    def sections(self):
        return [section for page in self.pages() for section in page.sections]

    def file_of(self, target):
        return next((file for file in self.files if file is target or target in file.sections), None)

    def add_link(self):
        form = self.random.choice(["See [{}]({}).", '- [{}]({} "Title")', '<a title="{}" href="{}">x</a>'])
        target = self.random.choice([*self.files, *self.sections()])
        link = Link(f"L{next(self.numbers)}", target, self.random.choice(["", "", "./", "/"]), form)
        section = self.random.choice(self.sections())
        section.links.append(link)
        link.written = self.address(link, self.file_of(section))

    def address(self, link, page):
        file = self.file_of(link.target)
        fragment = "" if file is link.target else f"#{slug(link.target.heading)}"
        if file is page and fragment and link.written[:1] in ("", "#"):
            return fragment
        if link.written[:1] == "/" or (not link.written and link.start == "/"):
            return f"/{file.path}{fragment}"
        old = link.written.partition("#")[0]
        if old and posixpath.normpath(posixpath.join(posixpath.dirname(page.path), old)) == file.path:
            return old + fragment
        path = posixpath.relpath(f"/{file.path}", posixpath.dirname(f"/{page.path}"))
        has_dot = link.written.startswith("./") if link.written else link.start == "./"
        return ("./" if has_dot and not path.startswith("../") else "") + path + fragment

    def move_file(self):
        file = self.random.choice(self.files)
        renamed = self.new_path(posixpath.splitext(file.path)[1])
        moved = posixpath.join(posixpath.dirname(renamed), posixpath.basename(file.path))
        file.path = self.random.choice([renamed, moved])

    def rename_folder(self):
        old, new = self.random.choice(self.folders[1:]), f"part{next(self.numbers)}"
        self.folders = [re.sub(rf"^{old}(?=/|$)", new, folder) for folder in self.folders]
        for file in self.files:
            file.path = re.sub(rf"^{old}/", f"{new}/", file.path)

    def reword_heading(self):
        self.random.choice(self.sections()).heading = self.new_name()

    def edit_text(self):
        self.random.choice(self.sections()).text += f" {self.words(2)}"

    def delete_section(self):
        section = self.random.choice(self.sections())
        self.file_of(section).sections.remove(section)
        return section

    def move_section(self):
        section = self.delete_section()
        sections = self.random.choice(self.pages()).sections
        sections.insert(self.random.randint(0, len(sections)), section)

    def replace_file(self):
        self.files.remove(self.random.choice(self.files))
        self.files.append(self.new_page())

    def refactor(self):
        moves = [self.move_file, self.move_file, self.rename_folder, self.move_section, self.move_section]
        edits = [self.reword_heading, self.reword_heading, self.edit_text]
        for step in self.random.choices([*moves, *edits, self.delete_section, self.replace_file], k=4):
            step()
        self.add_link()

    def mend(self):
        """Give each link the address that it should have, and return the labels of those whose text is gone."""
        gone = set()
        for page in self.pages():
            for link in (link for section in page.sections for link in section.links):
                if self.file_of(link.target):
                    link.written = self.address(link, page)
                else:
                    gone.add(link.label)
        return gone

    def texts(self):
        texts = {}
        for file in self.files:
            blocks = [f"# {file.title}", file.intro] if file.title else [file.intro]
            for section in file.sections:
                blocks += [f"## {section.heading}", section.text]
                blocks += [link.form.format(link.label, link.written) for link in section.links]
            texts[file.path] = file.mark + "\n\n".join(blocks).replace("\n", file.newline)
        return texts


def slug(heading):
    return heading.lower().replace(" ", "-")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_link_follows_its_text_or_is_reported(seed, tmp_path, monkeypatch, cli):
    docs = Docs(seed)
    texts = {}
    for number in range(5):
        if number:
            commit(tmp_path)
            docs.refactor()
        before, texts = texts, docs.texts()
        change(tmp_path, dict.fromkeys(before) | texts | dict.fromkeys(before.keys() - texts.keys()))
    if seed % 3 == 1:
        git(tmp_path, "add", "--all")
    elif seed % 3 == 2:
        commit(tmp_path)

    monkeypatch.chdir(tmp_path)
    run = cli("check", ".", "--fix")
    gone = docs.mend()
    for path, text in docs.texts().items():
        assert (tmp_path / path).read_bytes().decode().split("\n") == text.split("\n"), f"{path}\n{run.out}"
    places = (line.split(":")[:2] for line in run.out.splitlines())
    reported = {re.search(r"L\d+", texts[path].split("\n")[int(line) - 1])[0] for path, line in places}
    assert (reported, run.code) == (gone, int(bool(gone)))
