import sys

import pytest

import crawlkit
from crawlkit.cli import main
from crawlkit.options.fields import ACCEPTED
from crawlkit.options.flags import flag
from tests.support import runs
from tests.support.site import links


def command(folder, *words):
    return runs.run([*runs.CRAWLKIT, *words], cwd=folder)


def test_help_is_grouped_has_examples_and_does_without_scrapy(tmp_path):
    run = runs.run([sys.executable, "-X", "importtime", "-m", "crawlkit", "crawl", "--help-all"], cwd=tmp_path)
    imported = {line.split("|")[-1].strip() for line in run.output.splitlines() if line.startswith("import time:")}
    assert run.code == 0 and "argparse" in imported and not {"scrapy", "twisted"} & imported
    for name, option in ACCEPTED.items():
        assert run.output.index(f"\n{option.group}:\n") < run.output.index(f"\n  {flag(name)} ")
    assert "examples:\n  crawlkit crawl https://example.com" in run.output


@pytest.mark.parametrize(
    ("name", "usual", "rare"), [("crawl", "--render", "--bind"), ("check", "--accept", "--render")]
)
def test_the_usual_help_fits_a_screen(name, usual, rare, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    text = capsys.readouterr().out
    assert (usual in text, rare in text, "--help-all" in text) == (True, False, True)
    assert len(text.splitlines()) < 60


@pytest.mark.parametrize(
    ("words", "shown"),
    [(["--version"], f"crawlkit {crawlkit.__version__}\n"), (["--help"], "  report  "), (["diff", "-h"], "usage:")],
)
def test_version_and_overview(words, shown, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words)
    assert stop.value.code == 0 and shown in capsys.readouterr().out


def test_no_command_shows_the_overview(capsys):
    assert main([]) == 2
    assert "commands:" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("crwal", "`crawlkit crawl`"),
        ("https://localhost/", "`crawlkit crawl https://localhost/`"),
        ("--verison", "--verison"),
        ("crawl localhost --max-dept 2", "--max-depth"),
        ("crawl localhost --max-depth", "--max-depth needs a value"),
        ("report", "required"),
    ],
)
def test_bad_usage_is_one_line(words, hint, capsys):
    assert main(words.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("crawlkit: error: ") and hint in line


def test_it_crawls_from_any_folder_even_another_projects(serve, tmp_path):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = not_there.settings\n")
    site = serve({"/": links("a"), "/a": links("b")})
    run = command(tmp_path, "crawl", site.url.removeprefix("http://"), "--max-depth", "1")
    assert (run.code, site.requested) == (0, ["/", "/a"])
    assert crawlkit.load(tmp_path / f"crawls/127.0.0.1_{site.server_port}").max_depth == 1


@pytest.mark.parametrize(("words", "code"), [("/ --profile ci", 1), ("/ --max-depth deep", 2), ("/gone", 3)])
def test_exit_codes(serve, tmp_path, words, code):
    site = serve({"/": links("gone")})
    run = command(tmp_path, "crawl", *(site.url + words).split())
    assert run.code == code
    if code == 2:
        assert len(run.output.splitlines()) == 1 and not site.hits and not list(tmp_path.iterdir())


def test_a_folder_given_as_the_url_is_pointed_to_the_right_option(tmp_path, capsys):
    with pytest.raises(crawlkit.OptionError, match="give it as the option `folder`"):
        crawlkit.crawl(str(tmp_path))
    (tmp_path / "site").mkdir()
    (tmp_path / "site/crawl.db").touch()
    assert main(["report", str(tmp_path)]) == 2
    assert f"did you mean {tmp_path / 'site'}?" in capsys.readouterr().err
