"""What moves to temporary files on a large site gives the same results as in memory."""

import errno
import io
import random
import shutil
from array import array

import pytest

from crawlkit.core import ending as outputs
from crawlkit.errors import StorageError
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store import arrays, sorting
from crawlkit.store.arrays import Lists, PagedArray, array_of, counters, extended, zeros
from crawlkit.store.database import Database
from tests.support.site import links, redirect


def leave_no_room(monkeypatch):
    monkeypatch.setattr(arrays, "ROOM", 8)
    monkeypatch.setattr(arrays, "PAGE", 3)
    monkeypatch.setattr(arrays, "_TEXTS_AT_HAND", 2)
    monkeypatch.setattr(sorting, "IN_MEMORY", 2)
    monkeypatch.setattr("crawlkit.exporters.graph._URLS_AT_ONCE", 3)


@pytest.fixture
def no_room(monkeypatch):
    leave_no_room(monkeypatch)


@pytest.mark.parametrize("typecode", "Bid")
def test_a_paged_array_behaves_as_a_plain_one(no_room, typecode):
    rng, plain, paged = random.Random(1), array(typecode, [0] * 50), zeros(50, typecode, rooms=6)
    assert isinstance(paged, PagedArray)
    for _ in range(500):
        at, other = rng.randrange(len(plain)), rng.randrange(len(plain))
        plain[at] = paged[at] = rng.randrange(256)
        assert (paged[other], paged[at : other + 5]) == (plain[other], plain[at : other + 5])
        more = array(typecode, rng.choices(range(256), k=rng.choice([0, 0, 0, 1, 7])))
        plain, paged = plain + more, extended(paged, more)
    assert (len(paged), list(paged)) == (len(plain), list(plain))


def test_only_what_outgrows_its_room_moves_to_a_file():
    most = arrays.ROOM // 4
    assert [type(array_of(range(count))) for count in (most, most + 1)] == [array, PagedArray]
    assert [type(counters(count)) for count in (100, most, 100 * most)] == [list, array, PagedArray]


def test_lists_are_turned_round(no_room):
    rng, lists = random.Random(2), Lists()
    plain = [rng.sample(range(30), rng.randrange(6)) for _ in range(40)]
    for each in plain:
        lists.append(each)
    inverse = lists.inverse(30)
    assert [list(lists[number]) for number in range(len(lists))] == plain
    assert [list(inverse[n]) for n in range(30)] == [[at for at in range(40) if n in plain[at]] for n in range(30)]


def test_a_sort_on_disk_is_stable_and_orders_text_as_python_does(no_room):
    rng = random.Random(3)
    rows = [(rng.choice(["a", "B", "10", "9", "é", "\uffff", "😀"]), rng.randrange(-2, 2), -n) for n in range(200)]
    assert list(sorting.in_order(rows, keys=2)) == sorted(rows, key=lambda row: row[:2])


def test_a_full_temporary_folder_is_a_storage_error(no_room, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(arrays, "TemporaryFile", lambda buffering: Full())
    with pytest.raises(StorageError, match=r"cannot write .*: No space left on device"):
        array_of(range(100))


def test_every_output_is_the_same_with_no_room(serve, quick_crawl, tmp_path, monkeypatch):
    footer = '<footer><a href="/gone">Terms</a><a href="/moved">Old</a><a href="/1"><img src="/logo"></a></footer>'
    pages = {
        f"/{n}": f'<title>Page {n % 3}</title><a href="/{n * 2}">a</a><a href="/{n * 2 + 1}#x" rel="nofollow">b</a>'
        f'<a href="http://elsewhere.invalid/{n % 4}">c</a><a href="http://[">d</a>{footer}'
        for n in range(1, 20)
    }
    site = serve({"/": links("/1", "/again"), "/again": redirect("/moved"), "/moved": redirect("/7"), **pages})
    crawled = quick_crawl(site, checks="all").out

    def written(folder):
        with Database.open(shutil.copytree(crawled, tmp_path / folder)) as database:
            outputs.conclude(source := StoredCrawl(database), outputs.FINISHED)
            database.set(finished_at="2030-01-01T00:00:00+00:00")
            kinds = {"broken", "redirect", "bad_url", "duplicate_title", "missing_anchor", "missing_alt"}
            assert kinds <= source.results.count_by_kind().keys()
            return {path.name: path.read_bytes() for path in outputs.write(source, outputs.EVERYTHING)}

    usual = written("usual")
    leave_no_room(monkeypatch)
    assert written("paged") == usual
