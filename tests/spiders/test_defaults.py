from tests.support import runs
from tests.support.site import links

SPIDER = """
import crawlkit.spiders

class Shallow(crawlkit.spiders.SiteSpider):
    name = "shallow"
    max_depth = 1
    robots = True
"""


def test_a_class_attribute_is_an_options_default(serve, tmp_path):
    site = serve({"/": links("/a"), "/a": links("/b"), "/b": ""})
    (tmp_path / "spider.py").write_text(SPIDER)
    command = [*runs.SCRAPY, "runspider", "spider.py", "-a", f"url={site.url}", "-a", "robots=false"]
    assert runs.run(command, cwd=tmp_path).code == 0
    assert [hit.target for hit in site.hits] == ["/", "/a"]
