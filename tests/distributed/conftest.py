import pytest

from tests.distributed.team import Team
from tests.support.redis_server import RedisServer


@pytest.fixture
def redis(request, tmp_path):
    with RedisServer(tmp_path / "redis", **getattr(request, "param", {})) as server:
        yield server


@pytest.fixture
def team(redis, tmp_path):
    team = Team(redis, tmp_path / "shared")
    yield team
    team.close()
