import runpy
import sys

import pytest

from tests.support import runs

EXAMPLES = runs.ROOT / "examples"
OUTPUTS = {
    "addon.py": "pages by depth: {'0': 1, '1': 2}\n",
    "broken_links.py": "http://localhost/guides/Beans.html\n  on http://localhost/catalogue.html, line 19\n",
    "external_links.py": "http://localhost/about.html -> https://example.org/network\n",
    "extract_fields.py": "Beans: Drying\nTomatoes: Saving seed\n",
    "fail_a_build.py": "3 broken links\n",
    "most_linked.py": "9 http://localhost/guides/\n8 http://localhost/\n",
    "own_extractor.py": "missing: http://localhost/guides/beans.pdf\nmissing: http://localhost/guides/tomatoes.pdf\n",
    "own_filter.py": "'no_guides': 5}\n",
    "own_spider.py": '{"plant": "Beans", "url": "http://localhost/guides/beans.html"}\n',
    "own_transformer.py": "failing: http://localhost/events/spring-swap.html http://localhost/img/tomato.jpg\n",
    "scrape_pages.py": "Catalogue starts with a deposit of 1.5\n",
    "stop_early.py": "found on http://localhost/guides/beans.html\n",
    "write_sitemap.py": "<loc>https://seeds.example/guides/beans.html</loc>",
}
NEED_A_PROCESS = {"addon.py", "own_spider.py", "fail_a_build.py"}  # they start a reactor, or exit


@pytest.mark.parametrize("name", OUTPUTS)
def test_example(name, tmp_path, monkeypatch, capsys, caplog):
    caplog.set_level("WARNING")  # a command that another test ran in this process may have lowered it
    if name in NEED_A_PROCESS:
        run = runs.run([sys.executable, EXAMPLES / name], cwd=tmp_path)
        assert run.code == (name == "fail_a_build.py") and "WARNING" not in run.output
        output = run.output
    else:
        monkeypatch.chdir(tmp_path)
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        output = capsys.readouterr().out
    assert OUTPUTS[name] in output
    assert not caplog.records


def test_every_example_is_run_and_listed():
    assert {path.name for path in EXAMPLES.glob("*.py")} == OUTPUTS.keys()
    readme = (EXAMPLES / "README.md").read_text(encoding="utf-8")
    assert all(f"]({name})" in readme for name in OUTPUTS)
