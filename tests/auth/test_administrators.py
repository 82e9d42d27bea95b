"""An administrator's crawl of real applications whose plain links act."""

import pytest

from tests.support.applications.helpdesk import Helpdesk
from tests.support.applications.supervisor import Supervisor

pytestmark = pytest.mark.slow


def test_supervisor_keeps_its_services(tmp_path):
    with Supervisor(tmp_path / "supervisor") as site:
        before = site.state()
        run = site.crawl(site.url, tmp_path / "out", auth=site.auth)
        assert (run.code, site.state()) == (3, before)
        assert "--visit '/tail.html?processname'" in run.output and '"Stop All"' in run.output

        run = site.crawl(site.url, tmp_path / "out", auth=site.auth, visit="/tail.html?*")
        assert (run.code, site.state()) == (0, before)
        assert run.resources[site / "tail.html?processname=worker"]["status_code"] == 200


def test_helpdesk_keeps_its_tickets(tmp_path):
    with Helpdesk(tmp_path / "helpdesk") as site:
        before = site.state()
        run = site.crawl(site / "dashboard/", tmp_path / "out", **site.signing_in)
        assert (run.code, site.state()) == (3, before)
        assert "--visit '/tickets/*/' " in run.output

        visit = ["/dashboard/", "/tickets/", "/tickets/*/", "/reports/**", "/kb/**"]
        run = site.crawl(site / "dashboard/", tmp_path / "out", visit=visit, **site.signing_in)
        assert (run.code, site.state()) == (0, before)
        assert {site / f"tickets/{number}/" for number in range(1, 7)} <= run.resources.keys()
        assert site / "tickets/1/?take" in run.skipped
