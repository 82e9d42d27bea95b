import errno

import pytest

from crawlkit.errors import StorageError
from crawlkit.exporters.log_tables import LOGS
from crawlkit.exporters.logs import CsvFormat, XmlFormat, add_newest

OTHER = next(log for log in LOGS if log.name == "other")


def add(folder, message, keep):
    return add_newest(folder / "other.csv", keep, OTHER, CsvFormat(","), [{"msg": message}]).name


def last_lines(folder):
    return {path.name: path.read_text().splitlines()[-1] for path in folder.iterdir()}


def test_runs_add_files_and_then_drop_the_oldest(tmp_path):
    names = [add(tmp_path, run, keep=3) for run in "abcde"]
    assert names == ["other.csv", "other.1.csv", "other.2.csv", "other.2.csv", "other.2.csv"]
    assert last_lines(tmp_path) == {"other.csv": "c", "other.1.csv": "d", "other.2.csv": "e"}


def test_a_lower_limit_keeps_the_newest(tmp_path):
    for run in range(12):
        add(tmp_path, run, keep=100)
    add(tmp_path, 12, keep=2)
    assert last_lines(tmp_path) == {"other.csv": "11", "other.1.csv": "12"}
    add(tmp_path, 13, keep=1)
    assert last_lines(tmp_path) == {"other.csv": "13"}


def test_the_newest_has_the_highest_number_after_one_was_deleted(tmp_path):
    for run in "abc":
        add(tmp_path, run, keep=9)
    (tmp_path / "other.1.csv").unlink()
    assert add(tmp_path, "d", keep=9) == "other.3.csv"


def test_a_users_file_is_stepped_over(tmp_path):
    (tmp_path / "other.csv").write_text("mine")
    for run in "abc":
        add(tmp_path, run, keep=2)
    assert last_lines(tmp_path) == {"other.csv": "mine", "other.1.csv": "b", "other.2.csv": "c"}


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.name)
def test_every_log_is_known_again_whatever_its_separator(tmp_path, log):
    for format in (CsvFormat(","), CsvFormat("_"), CsvFormat("§"), CsvFormat("\t"), XmlFormat(), XmlFormat()):
        add_newest(tmp_path / f"{log.name}.{format.name}", 1, log, format, [])
    assert set(last_lines(tmp_path)) == {f"{log.name}.csv", f"{log.name}.xml"}


def test_a_failed_write_costs_no_earlier_log(tmp_path):
    def rows():
        yield {"msg": "b"}
        raise OSError(errno.ENOSPC, "No space left on device")

    add(tmp_path, "a", keep=1)
    with pytest.raises(StorageError, match=r"other\.csv: No space left"):
        add_newest(tmp_path / "other.csv", 1, OTHER, CsvFormat(","), rows())
    assert last_lines(tmp_path) == {"other.csv": "a"}
