import pytest

from tests.deployment.places import commit_a_copy


@pytest.fixture
def clone(tmp_path):
    """The source as it is now, committed to a repository of its own."""
    return commit_a_copy(tmp_path / "clone")
