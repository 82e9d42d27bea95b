import re
from pathlib import Path
from random import Random

from tests.support import missing, need
from tests.support.namespace import Namespace

HERE = Path(__file__).parent


def prose(seed, words=60):
    """Text that no other seed gives."""
    rng = Random(str(seed))
    return " ".join("".join(rng.choices("aeioubdfgklmnprst", k=rng.randint(3, 9))) for _ in range(words))


def debian_package(name):
    folder = Path("/usr/share", name)
    return folder if folder.is_dir() else missing(f"{name} is not installed: see .ci/run")


class Application(Namespace):
    """`with WordPress(folder) as site:` serves `site.url`, which only `site.crawl` and `site.run` can reach."""

    port = 8080
    url = f"http://127.0.0.1:{port}"

    def __init__(self, folder):
        super().__init__()
        self.folder, self.log = folder, folder / "server.log"

    def __enter__(self):
        super().__enter__()
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __truediv__(self, path):
        return f"{self.url}/{path.removeprefix('/')}"

    def start(self):
        raise NotImplementedError

    @property
    def requests(self):
        """The path and query of every request so far."""
        return re.findall(r'"[A-Z]+ (\S+) HTTP/', self.log.read_text(errors="replace"))

    def serve_php(self, root, env=None):
        server = [need("php", "apt install php-cli"), "-S", f"127.0.0.1:{self.port}", "-t", root, HERE / "router.php"]
        self.serve(*server, port=self.port, log=self.log, env={"PHP_CLI_SERVER_WORKERS": "3"} | (env or {}))
