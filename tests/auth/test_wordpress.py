"""An administrator's crawl of a real WordPress."""

import pytest

from tests.support.applications.wordpress import WordPress


@pytest.mark.slow
def test_an_administrator_changes_nothing(tmp_path):
    with WordPress(tmp_path / "wordpress") as site:
        before = site.state()
        run = site.crawl(
            site.url, tmp_path / "out", visit="/**?*", robots=False, login_url=site.login_url, login=site.login
        )
        assert site.state() == before
        assert site.query("SELECT ID FROM wp_posts WHERE post_status = 'trash'") == []
        [(sessions,)] = site.query("SELECT meta_value FROM wp_usermeta WHERE meta_key = 'session_tokens'")
        articles, requests = site.articles, site.requests

    assert (run.code, run.summary["finish_reason"]) == (0, "finished")
    assert sessions.startswith("a:1:") and site.log.read_text().count('"POST /wp-login.php') == 1
    assert not [target for target in requests if "nonce" in target or "logout" in target]
    for page in ("edit.php", "edit-comments.php", "plugins.php", "users.php"):
        assert run.resources[site / f"wp-admin/{page}"]["status_code"] == 200
    assert set(articles) <= set(run.sitemap)
    assert {site.dead_link, site.dead_image} <= set(run.found("broken"))
    assert any("action=trash&_wpnonce=*" in notice for notice in run.summary["notices"])
    assert not [path for path in run.out.rglob("*.*") if site.password.encode() in path.read_bytes()]
