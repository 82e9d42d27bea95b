"""Debian's WordPress on `php -S` and MariaDB: 31 posts, 5 pages, 11 comments, a plugin and two faults."""

import json
import shutil

from tests.support import need
from tests.support.applications.application import HERE, Application, debian_package, prose

_CONFIG = """<?php
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', '127.0.0.1');
define('WP_HOME', '{url}');
define('WP_SITEURL', '{url}');
define('DISABLE_WP_CRON', true);
define('WP_HTTP_BLOCK_EXTERNAL', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
_STATE = {
    "posts": "SELECT ID, post_title, md5(post_content) FROM wp_posts WHERE post_type='post' AND post_status='publish'",
    "pages": "SELECT ID, post_title, md5(post_content) FROM wp_posts WHERE post_type='page' AND post_status='publish'",
    "comments": "SELECT comment_ID, comment_approved FROM wp_comments",
    "terms": "SELECT term_id, name FROM wp_terms",
    "users": "SELECT ID, user_login, user_pass FROM wp_users",
    "plugins": "SELECT option_value FROM wp_options WHERE option_name = 'active_plugins'",
}


class WordPress(Application):
    user, password = "admin", "correct-horse-7"
    login_url = f"{Application.url}/wp-login.php"
    login = {"log": user, "pwd": password}
    dead_link = f"{Application.url}/no-such-page/"
    dead_image = f"{Application.url}/wp-content/uploads/no-such-image.png"

    def start(self):
        root = self.folder / "wordpress"
        shutil.copytree(debian_package("wordpress"), root)
        (root / "wp-config.php").write_text(_CONFIG.format(url=self.url))
        self._start_database()
        content = {"user": self.user, "password": self.password, "posts": self._posts()}
        self.run(need("php", "apt install php-cli"), HERE / "wordpress.php", root, stdin=json.dumps(content))
        self.serve_php(root)

    def query(self, sql, database="wordpress"):
        """The rows of a statement, as tuples of text."""
        output = self.run("mariadb", "--no-defaults", "-h127.0.0.1", "-uroot", "-BN", database, "-e", sql)
        return [tuple(line.split("\t")) for line in output.splitlines()]

    def state(self):
        """What no crawl may change."""
        return {name: sorted(self.query(sql)) for name, sql in _STATE.items()}

    @property
    def articles(self):
        """The URL of every published post and page."""
        path = "concat(if(post_type = 'post', date_format(post_date, '%Y/%m/%d/'), ''), post_name, '/')"
        published = "post_status = 'publish' AND post_type IN ('post', 'page')"
        return [self / row[0] for row in self.query(f"SELECT {path} FROM wp_posts WHERE {published}")]

    def _start_database(self):
        data = self.folder / "mariadb"
        data.mkdir()
        self.serve(
            *[need("mariadbd", "apt install mariadb-server"), "--no-defaults", "--user=root", f"--datadir={data}"],
            *["--bind-address=127.0.0.1", "--socket=socket", "--skip-grant-tables", "--innodb-log-file-size=4M"],
            "--innodb-flush-log-at-trx-commit=0",
            port=3306,
            log=self.folder / "mariadb.log",
        )
        self.query("CREATE DATABASE wordpress", "information_schema")

    def _posts(self):
        """WordPress adds a post, a page and a comment of its own."""
        faults = {7: f'<a href="{self.dead_link}">More</a>', 19: f'<img src="{self.dead_image}" alt="A map">'}
        posts = [
            {
                "post_title": prose(f"title {number}", 3).capitalize(),
                "post_content": f"<p>{prose(number)}</p><p>{prose(-number - 1)} {faults.get(number, '')}</p>",
                "post_date": f"{2022 + number // 12}-{number % 12 + 1:02}-{number % 27 + 1:02} 10:00:00",
                "categories": [("Birds", "Rivers", "Weather")[number % 3]],
                "tags_input": [("north", "south", "east", "west")[number % 4]],
                "comments": [prose(f"comment {number}", 15)] * (number % 3 == 0),
            }
            for number in range(30)
        ]
        names = "About", "Contact", "Maps", "Reading"
        return posts + [{"post_type": "page", "post_title": name, "post_content": prose(name)} for name in names]
