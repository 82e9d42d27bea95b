import pytest

from crawlkit.errors import OptionError


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def refusal():
    """Calls a function that must raise OptionError, and gives the one line that it says."""

    def call(function, *args, **kwargs):
        with pytest.raises(OptionError) as caught:
            function(*args, **kwargs)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return call
