"""Packages from npm, for sites that scripts build."""

import subprocess

from tests.support import need


def install(folder, *packages):
    """Put the packages into `folder / "node_modules"`, without running any of their code."""
    command = [need("npm", "apt install npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run([*command, "--prefix", folder, *packages], check=True, capture_output=True)
