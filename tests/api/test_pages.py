import asyncio
from contextlib import aclosing
from pathlib import Path

import pytest

import crawlkit
from tests.support import runs
from tests.support.site import Reply, links


def collect(url, **options):
    async def main():
        return {page.url: page async for page in crawlkit.pages(url, **options)}

    return asyncio.run(main())


async def written(out):
    await asyncio.to_thread(runs.wait_until, Path(out, "summary.json").exists)


def test_each_requested_url_is_a_page(site):
    pages = collect(site.url, extract={"price": "float:.price"})
    home, priced, gone = (pages[site / path] for path in ("", "a", "gone"))
    assert (len(pages), home.status, home.depth, home.title) == (4, 200, 0, "Home")
    assert [link.url for link in home.links] == [
        *(site / path for path in ("a", "b", "a", "gone")),
        "http://other.test/",
    ]
    assert priced.document.css(".price::text").get() == "$1,234.50"
    assert priced.scraper.float(".price") == priced.fields["price"] == 1234.5
    assert (gone.status, gone.links, gone.scraper.text("h1")) == (404, [], None)


def test_the_start_page_comes_first_although_a_sitemap_is_quicker(serve):
    site = serve({"/": Reply(links("a"), wait=0.3), "/*": ""})
    site.pages["/map.txt"] = site / "listed"
    assert list(collect(site.url, sitemap_sources=site / "map.txt"))[:1] == [site / ""]


@pytest.mark.parametrize("taken", [1, 5])
def test_a_resume_gives_the_pages_that_the_loop_did_not_take(serve, taken):
    paths = [*map(str, range(12)), "gone", "cut"]
    site = serve({"/": links(*paths), "/gone": Reply(status=404), "/cut": Reply(fault="cut"), "/*": ""})

    async def main():
        got = []
        async with aclosing(crawlkit.pages(site.url, out="out", retries=0)) as pages:
            async for page in pages:
                await asyncio.sleep(0.05)  # lets other pages queue up
                got.append(page.url)
                if len(got) == taken:
                    break
        return got + [page.url async for page in crawlkit.pages(site.url, out="out", resume=True)]

    assert sorted(asyncio.run(main())) == sorted(site / path for path in ["", *paths])


def test_a_slow_loop_slows_the_crawl(endless):
    async def main():
        taken = 0
        async for _ in crawlkit.pages(endless.url, concurrency=2):
            taken += 1
            await asyncio.sleep(0.05)
            assert len(endless.page_hits) <= taken + 4
            if taken == 15:
                break
        return taken

    assert asyncio.run(main()) == 15


@pytest.mark.parametrize("how", ["break", "referenced", "error", "timeout", "aclose"])
def test_leaving_the_loop_stops_the_crawl(endless, how, caplog):
    kept = []

    def pages():
        made = crawlkit.pages(endless.url, out="out")
        kept.extend([made] if how != "break" else [])
        return made

    async def leave():
        if how == "aclose":
            async with aclosing(pages()) as some:
                await anext(some)
            assert crawlkit.load("out").interrupted
            return
        async for page in pages():
            if page.depth and how == "error":
                raise LookupError
            if page.depth and how == "timeout":
                asyncio.current_task().cancel()
            elif page.depth:
                break

    async def main():
        kept.append(await asyncio.gather(leave(), return_exceptions=True))
        await written("out")

    asyncio.run(main())
    assert crawlkit.load("out").finish_reason == "cancelled"
    assert len(endless.page_hits) < 60
    assert not caplog.records


def test_the_folder_can_be_used_again_right_after_a_break(endless):
    async def main():
        async for _ in crawlkit.pages(endless.url, out="out"):
            break
        return await crawlkit.acrawl(endless.url, out="out", max_pages=3)

    assert len(asyncio.run(main()).unique_urls) == 3


@pytest.mark.slow
def test_a_program_may_end_at_any_moment_after_the_loop(script, endless):
    program = """
        import asyncio, gc, sys
        import crawlkit

        async def main(out, steps, wait):
            async for page in crawlkit.pages(sys.argv[1], out=out):
                await asyncio.sleep(wait * 4)  # lets other pages queue up
                if page.depth == steps % 2:
                    break
            for _ in range(steps):
                await asyncio.sleep(wait)

        for number, (steps, wait) in enumerate([(steps, wait) for steps in (0, 1, 2, 3, 4, 7) for wait in (0, 0.005)]):
            asyncio.run(main(f"out{number}", steps, wait))
            gc.collect()
    """
    assert runs.finish(script(program, endless.url)).output == ""
    for number in range(12):
        assert runs.Run(Path(f"out{number}"), 0).summary["interrupted"]


def test_errors_are_raised_in_the_loop(serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    with pytest.raises(crawlkit.OptionError, match="max_depth"):
        collect(site.url, max_depth="deep")
    with pytest.raises(crawlkit.CrawlkitError, match=r"robots\.txt"):
        collect(site.url)
    assert [page.status for page in collect(site.url, robots=False).values()] == [404]
