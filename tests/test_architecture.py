"""What docs/architecture.md promises about the source."""

import ast
import importlib
import pkgutil
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
import scrapy

import crawlkit

SOURCE = Path(crawlkit.__file__).parent
TREES = {
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text()
    )
    for path in SOURCE.rglob("*.py")
}
OF_NAMED_TUPLES = {"_make", "_replace", "_asdict", "_fields"}
SCRAPY_OBJECTS = {"crawler", "_crawler", "engine", "downloader", "scraper", "slot", "signals", "stats", "settings"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def imports_of(tree):
    for_types = [node for node in tree.body if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"]
    never_run = {node for block in for_types for statement in block.body for node in ast.walk(statement)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node not in never_run:
            for alias in node.names:
                yield f"{node.module}.{alias.name}" if f"{node.module}.{alias.name}" in TREES else node.module


def test_imports_make_no_circle():
    """The root is left out: it only names what it will import on first use."""
    graph = {module: set(imports_of(tree)) - {module} for module, tree in TREES.items() if module != "crawlkit"}
    assert len(list(TopologicalSorter(graph).static_order())) > 20


def test_no_private_name_of_scrapys_is_used():
    theirs = {
        name for path in Path(scrapy.__file__).parent.rglob("*.py") for name in re.findall(r"\b_\w+", path.read_text())
    }
    used = set()
    for module, tree in TREES.items():
        own = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
        own |= {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute) and type(node.ctx) is ast.Store}
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("scrapy"):
                names = [*node.module.split("."), *(alias.name for alias in node.names)]
                used |= {(module, name) for name in names if is_private(name)}
            elif isinstance(node, ast.Attribute) and is_private(node.attr) and node.attr in theirs - own:
                used |= set() if ast.unparse(node.value) == "self" else {(module, node.attr)}
    assert {(module, name) for module, name in used if name not in OF_NAMED_TUPLES} == set()


def test_no_subclass_overrides_or_reads_a_private_name_of_scrapys():
    checked = 0
    for found in pkgutil.walk_packages(crawlkit.__path__, "crawlkit."):
        for node in ast.walk(TREES[found.name]):
            cls = isinstance(node, ast.ClassDef) and getattr(importlib.import_module(found.name), node.name, None)
            if bases := [base for base in getattr(cls, "__mro__", ()) if base.__module__.startswith("scrapy.")]:
                files = {importlib.import_module(base.__module__).__file__ for base in bases}
                theirs = {
                    name for file in files for name in re.findall(r"(?:def |self\.)(_\w+)", Path(file).read_text())
                }
                ours = set(re.findall(r"(?:def |self\.)(_\w+)", ast.unparse(node)))
                assert not set(filter(is_private, ours & theirs)), cls
                checked += 1
    assert checked > 3


def test_no_object_of_scrapys_is_patched_and_no_base_setting_is_written():
    written = set()
    for tree in TREES.values():
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is not ast.Load:
                owner = re.findall(r"\w+", ast.unparse(node.value))[-1]
                if owner in SCRAPY_OBJECTS or re.search("_BASE|__class__", ast.unparse(node)):
                    written.add(ast.unparse(node))
            elif isinstance(node, ast.Call) and re.search(r"\.(set\w*|update|pop)\(f?'\S*_BASE", ast.unparse(node)):
                written.add(ast.unparse(node))
    assert written == set()


def test_the_page_names_real_files_and_every_package():
    page = (SOURCE.parent / "docs/architecture.md").read_text()
    files = re.findall(r"`((?:\w+/)+\w+\.py)`", page)
    assert len(files) > 15 and [name for name in files if not (SOURCE / name).is_file()] == [
        "tests/test_architecture.py"
    ]
    assert {path.parent.name for path in SOURCE.glob("*/__init__.py")} <= set(re.findall(r"`(\w+)`", page))


def test_every_module_and_class_says_what_it_is():
    parts = [(name, node) for name, tree in TREES.items() for node in ast.walk(tree)]
    silent = [
        name for name, node in parts if isinstance(node, ast.Module | ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert silent == []


@pytest.mark.parametrize("package", ["downloadermiddlewares", "spidermiddlewares"])
def test_importing_a_middleware_loads_no_record_reader_or_output(package):
    program = f"import sys, crawlkit.{package}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    unneeded = r"crawlkit\.(checks|exporters|gate|history|sitemap|store\.database)|turbohtml|pycurl|rich|filelock|loky"
    assert f"crawlkit.{package}" in loaded
    assert [name for name in loaded if re.match(unneeded, name)] == []
