import pytest

from crawlkit.downloadhandlers.messages import FetchRequest, Read
from crawlkit.errors import OptionError
from crawlkit.inputs.folder import Folder
from crawlkit.inputs.static import StaticHost
from crawlkit.urls import identity
from crawlkit.urls.outcomes import Fault, FetchError

BASE = "https://a.test/project/"
ODD_NAME = "é [1]|^{%41#?}.html"
FILES = [
    "index.html",
    "x.html",
    "404.html",
    "d/index.html",
    "d/404.html",
    "e/a.PNG",
    "e.html",
    "s.css",
    ODD_NAME,
]


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "site"
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(name.encode())
    (tmp_path / "secret.html").write_text("secret")
    (root / "leak.html").symlink_to(tmp_path / "secret.html")
    (root / "up").symlink_to(tmp_path)
    (root / "loop.html").symlink_to(root / "loop.html")
    (root / "latest").symlink_to(root / "d")
    return root


@pytest.fixture
def folder(root):
    return Folder(StaticHost(root, BASE))


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("", "index.html"),
        ("x", "x.html"),
        ("%78.html?q=1", "x.html"),
        ("d/", "d/index.html"),
        ("latest/", "d/index.html"),
        ("e", "e.html"),
        ("e//a.PNG", "e/a.PNG"),
    ],
)
def test_found(folder, root, path, name):
    answer = folder.answer(FetchRequest(BASE + path))
    assert (answer.status, answer.body) == (200, name.encode())
    assert folder.host.file_for(BASE + path).samefile(root / name)


@pytest.mark.parametrize(
    "path",
    [
        "X.html",
        "D/",
        "x/",
        "x.html/",
        "e/",
        "leak.html",
        "leak",
        "up/secret.html",
        "up",
        "loop.html",
        "../secret.html",
        "%2E%2E/secret.html",
        "..%2Fsecret.html",
        "d%2Findex.html",
        "..%5Csecret.html",
        "%00",
        "%FF",
    ],
)
def test_not_found(folder, path):
    assert folder.answer(FetchRequest(BASE + path)).status == 404
    assert folder.host.file_for(BASE + path) is None


@pytest.mark.parametrize("url", [BASE, BASE[:-1], BASE + "index.html", BASE + "?q"])
def test_mount(root, url):
    folder = Folder(StaticHost(root, url))
    paths = ["/project/x", "/project", "/x", "/projectx", "/"]
    assert [folder.answer(FetchRequest("http://a.test" + path)).status for path in paths] == [200, 301, 404, 404, 404]


def test_mount_at_the_top(root):
    assert Folder(StaticHost(root, "http://localhost/")).answer(FetchRequest("http://localhost/")).body == b"index.html"


def test_serves_its_site_alone(folder):
    assert folder.serves("http://a.test/elsewhere")
    assert not any(map(folder.serves, ["https://a.test:81/project/", "https://www.a.test/project/"]))


def test_folder_without_its_slash_redirects(folder):
    answer = folder.answer(FetchRequest(BASE + "d?a=/b"))
    assert (answer.status, answer.headers) == (301, {b"Location": [BASE.encode() + b"d/?a=/b"]})
    assert folder.host.file_for(BASE + "d") is None


@pytest.mark.parametrize(
    ("path", "content_type", "read"),
    [("x", b"text/html", True), ("s.css", b"text/css", True), ("e/a.PNG", b"image/png", False)],
)
def test_type_decides_what_is_read(folder, path, content_type, read):
    answer = folder.answer(FetchRequest(BASE + path, read=Read.PAGES))
    assert (answer.headers[b"Content-Type"], answer.body_read) == ([content_type], read)
    assert b"Last-Modified" not in answer.headers


def test_max_bytes(folder):
    with pytest.raises(FetchError) as caught:
        folder.answer(FetchRequest(BASE, max_bytes=5))
    assert (caught.value.kind, caught.value.status) == (Fault.TOO_LARGE, 200)
    assert folder.answer(FetchRequest(BASE, max_bytes=5, truncate=True)).body == b"index"
    assert folder.answer(FetchRequest(BASE, max_bytes=5, read=Read.NOTHING)).status == 200


def test_etag(folder, root):
    again = FetchRequest(BASE, headers=[(b"If-None-Match", folder.answer(FetchRequest(BASE)).headers[b"Etag"][0])])
    assert folder.answer(again).status == 304
    (root / "index.html").write_text("changed")
    assert folder.answer(again).body == b"changed"


def test_html_pages(folder, root):
    odd_url = identity(ODD_NAME.replace("%", "%25").replace("#", "%23").replace("?", "%3F"), BASE)
    assert list(folder.host.html_pages()) == [
        (root / "index.html", BASE),
        (root / ODD_NAME, odd_url),
        (root / "404.html", BASE + "404.html"),
        (root / "d/index.html", BASE + "d/"),
        (root / "d/404.html", BASE + "d/404.html"),
        (root / "e.html", BASE + "e.html"),
        (root / "x.html", BASE + "x.html"),
    ]


def test_missing_folder(tmp_path):
    with pytest.raises(OptionError, match="is not a folder"):
        Folder(StaticHost(tmp_path / "missing", BASE))
