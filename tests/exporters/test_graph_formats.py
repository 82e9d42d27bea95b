import io
import json
import subprocess

import networkx

from crawlkit.exporters import adjacency
from crawlkit.exporters import graph as graph_json
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.opening import open_database
from tests.support import need


def edges_of(run):
    return {(url, target) for url, resource in run.resources.items() for target in resource["refers_to"]}


def test_a_graph_too_large_for_memory_gives_the_same_file(faulty, quick_crawl, monkeypatch):
    run = quick_crawl([faulty.url, faulty / "unlinked"])
    for limit in ("_MOST_LINKS", "_MOST_URL_BYTES", "_CACHED_URLS"):
        monkeypatch.setattr(adjacency, limit, 1)
    written = io.BytesIO()
    with open_database(run.out) as database:
        graph_json.write(StoredCrawl(database), written)
    assert written.getvalue() == (run.out / "graph.json").read_bytes()
    resources = json.loads(written.getvalue())["resources"]
    assert {(url, resource["url"]) for resource in resources for url in resource["refered_by"]} == edges_of(run)


def test_graphml_is_the_graph(faulty, quick_crawl, export):
    run = quick_crawl(faulty)
    graph = networkx.parse_graphml(export(run, "graphml"))
    graph = networkx.relabel_nodes(graph, dict(graph.nodes(data="url")))
    assert graph.is_directed()
    assert (set(graph), set(graph.edges)) == (set(run.resources), edges_of(run))
    assert graph.nodes[faulty / "a"] == {
        "url": faulty / "a",
        "label": "/a",
        "title": "A",
        "status_code": 200,
        "depth": 1,
        "content_type": "text/html",
        "internal": True,
    }
    assert [(a, b) for a, b, moved in graph.edges(data="redirect") if moved] == [(faulty / "old", faulty / "a")]


def test_dot_is_the_graph(faulty, quick_crawl, export):
    run = quick_crawl(faulty)
    command = [need("dot", "apt install graphviz"), "-Tjson"]
    drawn = subprocess.run(command, input=export(run, "dot"), capture_output=True, text=True, check=True)
    graph = json.loads(drawn.stdout)
    urls = [node["URL"] for node in graph["objects"]]
    assert drawn.stderr == ""
    assert urls == list(run.resources)
    assert {(urls[edge["tail"]], urls[edge["head"]]) for edge in graph["edges"]} == edges_of(run)
    assert [node["label"] for node in graph["objects"]] == ["/", "/a", "/gone (404)", "/old (301)", "/shut (403)"]
