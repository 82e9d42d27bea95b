"""Git repositories for tests."""

import os
import subprocess

from tests.support.files import write_tree

_SETTINGS = ["-c", "user.name=Test", "-c", "user.email=test@site.test", "-c", "init.defaultBranch=main"]


def git(folder, *words):
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    run = subprocess.run(["git", *_SETTINGS, *words], cwd=folder, env=environment, check=True, capture_output=True)
    return run.stdout.decode().strip()


def commit(folder, files=None):
    """Write the files, delete those that are None, and commit everything."""
    change(folder, files or {})
    if not (folder / ".git").exists():
        git(folder, "init", "--template=")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", "Change")


def change(folder, files):
    for name, text in files.items():
        if text is None:
            (folder / name).unlink()
            for parent in (folder / name).parents:
                if parent == folder or any(parent.iterdir()):
                    break
                parent.rmdir()
    write_tree(folder, {name: text for name, text in files.items() if text is not None})
