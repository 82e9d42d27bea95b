"""A copy of the source, and a Python environment that has crawlkit's dependencies but not crawlkit."""

import os
import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

from tests.support import need, runs

SOURCE = ["crawlkit", "settings_profiles", "pyproject.toml", "setup.py", "scrapy.cfg", "README.md", ".gitignore"]
SOURCE += ["action.yml", "action", ".pre-commit-hooks.yaml"]
# Empty, so that nothing leads Python or Scrapy back to this source tree.
ISOLATED = {"PYTHONPATH": ""}
# For a real install, which needs the machine's proxy if it has one. The tests' own servers do not.
WITH_DOWNLOADS = ISOLATED | {name: value for name, value in os.environ.items() if "proxy" in name.lower()}
WITH_DOWNLOADS |= {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
UV = str(Path(sysconfig.get_path("scripts"), "uv"))


def succeed(*command, cwd, env=None):
    done = subprocess.run(
        command, cwd=cwd, env=runs.environment(ISOLATED | (env or {})), capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def git(*words, cwd):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return succeed(need("git", "apt install git"), *settings, *words, cwd=cwd)


def commit_a_copy(folder):
    folder.mkdir()
    for name in SOURCE:
        if (runs.ROOT / name).is_dir():
            shutil.copytree(runs.ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(runs.ROOT / name, folder)
    for words in (["init"], ["add", "."], ["commit", "-m", "Copy the source"]):
        git(*words, cwd=folder)
    return folder


def shipped_files(clone):
    return set(git("ls-files", "crawlkit", "settings_profiles", cwd=clone).split())


def bare_python(folder):
    """The Python of a new environment that links to each of this one's packages but crawlkit."""
    venv.create(folder, symlinks=True)
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    for package in (entry for place in site.getsitepackages() for entry in Path(place).glob("*")):
        link = Path(paths["purelib"], package.name)
        if not (link.exists() or any(word in link.name for word in ("crawlkit", "settings_profiles", "__pycache__"))):
            link.symlink_to(package)
    python = Path(paths["scripts"], "python")
    attempt = subprocess.run(
        [python, "-c", "import crawlkit"], cwd=folder, env=runs.environment(ISOLATED), capture_output=True, text=True
    )
    assert "No module named 'crawlkit'" in attempt.stderr
    return python
