from tests.support.site import links


def test_a_folder_and_its_index_file_are_no_duplicates_of_each_other(serve, quick_crawl):
    def page(name):
        return f"<title>{name}</title><p>{' '.join(f'{name}{number}' for number in range(200))}"

    pages = {
        "/a/": page("a"),
        "/a/index.html": page("a"),
        "/b/": page("b"),
        "/b/index.html": page("b"),
        "/c": page("b"),
    }
    site = serve(pages | {"/": links(*pages)})
    run = quick_crawl(site, checks="duplicate_title,duplicate_content")
    assert run.found("duplicate_title") == run.found("duplicate_content") == [site / "b/", site / "c"]
