"""What is kept in temporary tables comes back as it would from memory."""

import random

import pytest

from crawlkit.errors import StorageError
from crawlkit.store import scratch
from crawlkit.store.scratch import ScratchTable, in_order


def test_a_key_keeps_its_values_in_their_order():
    table = ScratchTable([(2, "b"), (1, b"a"), ("2", 7)])
    assert (table.get(2), table.get(3), 1 in table, 3 in table) == ("b", None, True, False)
    table.add(2, "a")
    assert (table.all(2), table.all("2"), table.all(3)) == (["b", "a"], [7], [])
    assert (len(table), list(table.values())) == (4, ["b", b"a", 7, "a"])


def test_a_sort_is_stable_and_orders_text_as_python_does():
    rng = random.Random(3)
    rows = [(rng.choice(["a", "B", "10", "9", "é", "\uffff", "😀"]), rng.randrange(-2, 2), -n) for n in range(200)]
    assert list(in_order(rows, keys=2)) == sorted(rows, key=lambda row: row[:2])
    assert list(in_order([])) == []


@pytest.mark.parametrize("store", [ScratchTable, lambda rows: list(in_order(rows))])
def test_a_full_temporary_folder_is_a_storage_error(monkeypatch, store):
    connect = scratch.connect_scratch

    def small_database():
        connection = connect()
        connection.execute("PRAGMA max_page_count = 5")
        return connection

    monkeypatch.setattr(scratch, "connect_scratch", small_database)
    with pytest.raises(StorageError, match=r"cannot write .*: the disk is full"):
        store((number, "text") for number in range(10_000))
