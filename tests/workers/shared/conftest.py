import pytest

from tests.support.redis_server import RedisServer
from tests.workers.shared.team import Team


@pytest.fixture
def redis(request, tmp_path):
    with RedisServer(tmp_path / "redis", **getattr(request, "param", {})) as server:
        yield server


@pytest.fixture
def team(redis, tmp_path):
    team = Team(redis, tmp_path / "shared")
    yield team
    team.close()
