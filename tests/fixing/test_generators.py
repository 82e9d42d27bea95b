"""Real builds under a sub-path, with faults planted in their sources, templates and settings."""

import re
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest

import crawlkit
from crawlkit.cli import main
from tests.support import need
from tests.support.files import read_tree, write_tree
from tests.support.site import redirect

pytestmark = pytest.mark.slow

BASE = "https://site.test/project/"
# In the sources below, «wrong→right» is a fault that can be mended, and «wrong» one that cannot.
FAULT = re.compile("«([^»→]*)(?:→([^»]*))?»")

MKDOCS = {
    "mkdocs.yml": """\
site_name: Mill
site_url: https://site.test/project/
theme:
  name: mkdocs
  highlightjs: false
  custom_dir: overrides
markdown_extensions: [admonition, footnotes]
extra_css:
  - «css/Extra.css→css/extra.css»
nav:
  - Home: index.md
  - Guide:
      - Setup: guide/setup.md
      - Tips: guide/tips.md
      - Lost: «guide/lost.md»
  - Reference: reference.md
  - Forum: «OTHER/old-forum→OTHER/forum»
""",
    "overrides/main.html": """\
{% extends "base.html" %}
{% block footer %}
{# <a href="{{ base_url }}/imprint/">Imprint</a> #}
<a href="{{ base_url }}«/imprint/»">Imprint</a>
<a href="{{ '«guide/Tips/→guide/tips/»'|url }}">All tips</a>
<a href="«/reference/→/project/reference/»">Look it up</a>
{% endblock %}
""",
    "docs/index.md": """\
# Mill

Read [the setup](guide/setup.md), above all [its first step](«guide/setup.md#instal→guide/setup.md#install»).
The [tips](«guide/tpis.md→guide/tips.md») and the [grinding](«guide/setup.md#grinding») too.

```md
[its first step](guide/setup.md#instal)
```

| Topic | Link |
|---|---|
| Options | [options](«reference.md#Options→reference.md#options») |
| Gone | [gone](«history.md») |

![The wheel](«img/Wheel.png→img/wheel.png»)
""",
    "docs/guide/setup.md": """\
# Setup

## Install

See [the options][options], [the same again][options] and [below](«#configur→#configure»).

!!! note

    Ask in [the forum](«OTHER/old-forum#rules→OTHER/forum#rules»), or [sign in](«OTHER/private»).

## Configure

1. Open [the reference](«../refrence.md#options→../reference.md#options»).
2. Look at ![the wheel](«../img/whel.png→../img/wheel.png»).
3. Go to [the tips](«/guide/tips/→/project/guide/tips/»)[^1].

[^1]: Or to <«OTHER/gone»>.

[options]: «../reference.md#optoins→../reference.md#options» "Options"
""",
    "docs/guide/tips.md": """\
# Tips

## Grinding

> First [install](«setup.md#instal→setup.md#install»), then
> [install](«setup.md#instal→setup.md#install») again, but not `[install](setup.md#instal)`.

<a href="«../../Reference/→../../reference/»">Raw HTML</a> and [a slip](«htps://example.org/→https://example.org/»).
[My notes](«file:///home/me/notes.pdf») and [limits](«#limits»).
""",
    "docs/reference.md": """\
# Reference

## Options

## Limits

[Home](«index.md#nowhere»), [for now](«OTHER/for-now»), [a shop](«OTHER/closed») and
[the manual](«files/Manual.pdf→files/manual.pdf»).

<!-- [Home](index.md#nowhere) -->
[Setup](«./guide/setup.md#Configure→./guide/setup.md#configure»)
""",
    "docs/css/extra.css": "body { color: black }\n",
    "docs/img/wheel.png": "",
    "docs/files/manual.pdf": "",
}

SPHINX = {
    "docs/conf.py": """\
project = "Mill"
templates_path = ["_templates"]
html_static_path = ["_static"]
html_extra_path = ["extra"]
html_baseurl = "https://site.test/project/"
html_css_files = ["«OTHER/old.css→OTHER/new.css»"]
""",
    "docs/_templates/layout.html": """\
{% extends "!layout.html" %}
{% block footer %}
<a href="{{ pathto('«imprint»') }}">Imprint</a>
<a href="{{ pathto('«guide/Tips→guide/tips»') }}">All tips</a>
<a href="{{ pathto('«faq') }}#prcies→faq') }}#prices»">Look it up</a>
<img src="{{ pathto('«_static/Logo.png→_static/logo.png»', 1) }}" alt="Logo">
<a href="«/search.html→/project/search.html»">Find</a>
{% endblock %}
""",
    "docs/index.rst": """\
Mill
====

.. toctree::

   guide/setup
   guide/tips
   reference
   Forum <«OTHER/old-forum→OTHER/forum»>

Read `the first step <«guide/setup.html#instal→guide/setup.html#install»>`_, the
`tips <«guide/tpis.html→guide/tips.html»>`_ and `how to
grind <«guide/setup.html#grinding»>`_. Not this::

   `the first step <guide/setup.html#instal>`_

.. `gone <history.html>`_

It is `gone <«history.html»>`_, unlike `the manual <«Manual.pdf→manual.pdf»>`_.

.. image:: «img/Wheel.png→img/wheel.png»
""",
    "docs/guide/setup.rst": """\
Setup
=====

Install
-------

See `the options`_, `the options`_ again and `below <«#configur→#configure»>`_.

.. note::

   Ask in `the forum <«OTHER/old-forum#rules→OTHER/forum#rules»>`_, or `sign in <«OTHER/private»>`_.

Configure
---------

#. Open `the reference <«../refrence.html#options→../reference.html#options»>`_.
#. Go to `the tips <«/guide/tips.html→/project/guide/tips.html»>`_ or to «OTHER/gone».

.. figure:: «../img/whel.png→../img/wheel.png»

   The wheel

.. _the options: «../reference.html#Options→../reference.html#options»
""",
    "docs/guide/tips.rst": """\
Tips
====

Grinding
--------

First `install <«setup.html#instal→setup.html#install»>`__, then
`install <«setup.html#instal→setup.html#install»>`__ again, but not ``setup.html#instal``.

.. raw:: html

   <a href="«../Reference.html→../reference.html»">Raw HTML</a>

`A slip <«htps://example.org/→https://example.org/»>`_, `my notes <«file:///home/me/notes.pdf»>`_ and
`limits <«#limits»>`_.
""",
    "docs/reference.rst": """\
Reference
=========

Options
-------

Limits
------

`Home <«index.html#nowhere»>`_, `for now <«OTHER/for-now»>`_ and `a shop`__.

__ «OTHER/closed»

.. code-block:: rst

   `Home <index.html#nowhere>`_
""",
    "docs/_static/logo.png": "",
    "docs/img/wheel.png": "",
    "docs/extra/manual.pdf": "",
    "docs/extra/faq.html": '<h1 id="prices">Prices</h1>',
}

HUGO = {
    "hugo.toml": """\
baseURL = "https://site.test/project/"
title = "Mill"
disableKinds = ["taxonomy", "term", "RSS"]
[markup.goldmark.renderer]
unsafe = true
[[menu.main]]
name = "Guide"
url = "/guide/"
[[menu.main]]
url = "«/refrence/→/reference/»"
name = "Reference"
[[menu.main]]
name = "Lost"
url = "«/lost/»"
[[menu.main]]
name = "Forum"
url = "«OTHER/old-forum→OTHER/forum»"
""",
    "layouts/_default/baseof.html": """\
<!doctype html><title>{{ .Title }}</title>
<link rel="stylesheet" href="{{ "«css/Site.css→css/site.css»" | relURL }}">
<nav>{{ range .Site.Menus.main }}<a href="{{ .URL }}">{{ .Name }}</a>{{ end }}</nav>
{{ .Content }}{{ block "main" . }}{{ end }}
{{ partial "footer.html" . }}
""",
    "layouts/_default/single.html": '{{ define "main" }}<hr>{{ end }}',
    "layouts/_default/list.html": '{{ define "main" }}{{ range .Pages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a>'
    "{{ end }}{{ end }}",
    "layouts/partials/footer.html": """\
<footer>
{{/* <a href="{{ "imprint/" | relURL }}">Imprint</a> */}}
<a href="{{ "«imprint/»" | relURL }}">Imprint</a>
<a href="{{ .Site.BaseURL }}«guide/tpis/→guide/tips/»">All tips</a>
<a href="«/reference/→/project/reference/»">Look it up</a>
</footer>
""",
    "content/_index.md": """\
---
title: Mill
---
Read [the first step]({{< relref "«guide/setup.md#instal→guide/setup.md#install»" >}}), the
[tips](«guide/Tips/→guide/tips/») and [grinding]({{< ref "«/guide/setup.md#grinding»" >}}).

{{< highlight md >}}
[tips](guide/tips/)
{{< /highlight >}}

| Topic | Link |
|---|---|
| Options | [options]({{< relref "«reference" >}}#Options→reference" >}}#options») |
| Gone | [gone](«history/») |

![The wheel](«img/Wheel.png→img/wheel.png»)
""",
    "content/guide/_index.md": "---\ntitle: Guide\n---\n",
    "content/guide/setup.md": """\
+++
title = "Setup"
slug = "getting-started"
+++
## Install

See [the options][options], [the same again][options] and [below](«#configur→#configure»).
Ask in [the forum](«OTHER/old-forum#rules→OTHER/forum#rules»), or [sign in](«OTHER/private»).

## Configure

1. Open [the reference](«../../refrence/#options→../../reference/#options»).
2. Look at ![the wheel](«/img/wheel.png→/project/img/wheel.png»).
3. Go to [the tips](«../tips→../tips/») or to <«OTHER/gone»>.

[options]: «/project/reference/#optoins→/project/reference/#options»
""",
    "content/guide/tips.md": """\
---
title: Tips
---
## Grinding

> First [install](«../getting-started/#instal→../getting-started/#install»), then
> [install](«../getting-started/#instal→../getting-started/#install») again.

<a href="«../../Reference/→../../reference/»">Raw HTML</a> and [a slip](«htps://example.org/→https://example.org/»).
[Limits](«#limits»)
""",
    "content/reference.md": """\
---
title: Reference
---
## Options

## Limits

[Home](«../#nowhere»), [for now](«OTHER/for-now»), [a shop](«OTHER/closed») and
[the handbook](«/project/handbook→/project/guide/»).
""",
    "static/_redirects": "/project/handbook /project/guide/ 301\n",
    "static/css/site.css": "body { color: black }\n",
    "static/img/wheel.png": "",
}


class Generator(NamedTuple):
    files: dict[str, str]
    command: list[str]
    sources: list[str]


GENERATORS = {
    "mkdocs": Generator(MKDOCS, [sys.executable, "-m", "mkdocs", "build", "-q", "-d", "public"], ["."]),
    "sphinx": Generator(SPHINX, [sys.executable, "-m", "sphinx", "-q", "docs", "public"], ["docs"]),
    "hugo": Generator(HUGO, ["hugo", "--quiet", "--minify"], ["content", "layouts", "hugo.toml"]),
}


def spelt(files, mended):
    return {name: FAULT.sub(lambda fault: (mended and fault[2]) or fault[1], text) for name, text in files.items()}


def positions(files, mended):
    """File, line and column of each fault that the files have, before or after they are mended."""
    found = set()
    for name, text in files.items():
        for fault in FAULT.finditer(text):
            if fault[2] is None or not mended:
                *lines, last = spelt({name: text[: fault.start()]}, mended)[name].split("\n")
                found.add((name, len(lines) + 1, len(last) + 1))
    return found


@pytest.mark.parametrize("name", GENERATORS)
def test_faults_are_found_at_their_source_and_mended(name, serve, tmp_path, monkeypatch, capfd):
    generator = GENERATORS[name]
    need(generator.command[0], f"apt install {name}")
    other = serve(
        {
            "/": "Shop",
            "/forum": "Forum",
            "/login": "Sign in",
            "/new.css": "",
            "/old.css": redirect("/new.css"),
            "/old-forum": redirect("/forum"),
            "/private": redirect("/login"),
            "/for-now": redirect("/forum", 302),
            "/closed": redirect("/"),
        }
    )
    files = {path: text.replace("OTHER/", other / "") for path, text in generator.files.items()}
    monkeypatch.chdir(write_tree(tmp_path, spelt(files, mended=False)))

    def build_and_crawl():
        """The sources of all faulty links. Themes link to real sites, which the filter keeps out."""
        shutil.rmtree("public", ignore_errors=True)
        subprocess.run(generator.command, check=True)
        only_ours = r"regexp include ^https://site\.test/|^http://127\."
        options = {"check_external": True, "private_hosts": True, "filters": only_ours, "report": False}
        result = crawlkit.crawl(BASE, folder="public", sources=generator.sources, out="out", **options)
        faults = [finding for finding in result.findings if finding.kind not in ("orphan", "mixed_content")]
        places = [(finding.url, place) for finding in faults for place in finding.found_on]
        assert [(url, place.url) for url, place in places if not place.source] == []
        return {(place.source.file, place.source.line, place.source.column) for _, place in places}

    assert len(positions(files, mended=False)) >= 30
    assert build_and_crawl() == positions(files, mended=False)
    assert main(["fix", "out", "--write", "--guess"]) == 0
    assert read_tree(tmp_path, files) == spelt(files, mended=True)
    assert build_and_crawl() == positions(files, mended=True)
    capfd.readouterr()
    assert main(["fix", "out", "--write", "--guess"]) == 0
    assert (capfd.readouterr().out, read_tree(tmp_path, files)) == ("", spelt(files, mended=True))
