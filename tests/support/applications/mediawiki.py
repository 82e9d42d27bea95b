"""Debian's MediaWiki on `php -S` and SQLite, with six articles."""

from tests.support import need
from tests.support.applications.application import Application, debian_package, prose

_TITLES = "Heron", "Kingfisher", "Otter", "Willow", "Weir"


class MediaWiki(Application):
    user, password = "Admin", "correct-horse-7"
    articles = [f"{Application.url}/index.php/{title}" for title in ("Main_Page", *_TITLES)]

    def start(self):
        root, php = debian_package("mediawiki"), need("php", "apt install php-cli")
        settings, scripts = self.folder / "LocalSettings.php", root / "maintenance"
        env = {"MW_CONFIG_FILE": str(settings)}
        self.run(
            *[php, scripts / "install.php", "--dbtype=sqlite", f"--dbpath={self.folder}", f"--confpath={self.folder}"],
            *[f"--server={self.url}", "--scriptpath=", "--skins=Vector", f"--pass={self.password}", "River", self.user],
            env=env,
        )
        with settings.open("a") as file:
            file.write(f"$wgUsePathInfo = true;\n$wgCacheDirectory = '{self.folder}/cache';\n")
        texts = {"Main Page": " ".join(f"[[{title}]]" for title in _TITLES)}
        for title, following in zip(_TITLES, [*_TITLES[1:], "Main Page"], strict=True):
            texts[title] = f"{prose(title)}\n\n== More ==\n{prose(title.lower())} [[{following}]] [[Category:River]]"
        for title, text in texts.items():
            (self.folder / f"{title}.txt").write_text(text)
        files = [self.folder / f"{title}.txt" for title in texts]
        self.run(php, scripts / "importTextFiles.php", "--overwrite", "--rc", f"--user={self.user}", *files, env=env)
        self.serve_php(root, env)
